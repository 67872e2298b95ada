file(GLOB host_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER host_sources EXCLUDE REGEX "/host/(mpi/[^/]*|cli/main\\.cpp)$")
add_library(assay_host STATIC ${host_sources})
target_include_directories(assay_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(assay_host PUBLIC BOOST_DLL_USE_STD_FS ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_host PUBLIC assay_sdk fmt::fmt
                      PRIVATE Boost::headers TBB::tbb cereal::cereal spdlog::spdlog yaml-cpp PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_precompile_headers(assay_host PRIVATE ${assay_common_headers} <filesystem> <assay/plugin.hpp>)

add_executable(assay cli/main.cpp)
target_link_libraries(assay PRIVATE assay_host CLI11::CLI11)
add_dependencies(assay plugins)
install(TARGETS assay RUNTIME DESTINATION bin)

# A library of its own, so that only a run under mpirun loads MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_library(assay_mpi MODULE mpi/mpi_link.cpp)
  target_include_directories(assay_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(assay_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(assay assay_mpi)
  install(TARGETS assay_mpi LIBRARY DESTINATION lib)
endif()
