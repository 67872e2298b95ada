file(GLOB host_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER host_sources EXCLUDE REGEX "/host/cli/main\\.cpp$")
add_library(assay_host STATIC ${host_sources})
target_include_directories(assay_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(assay_host PUBLIC BOOST_DLL_USE_STD_FS ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_host PUBLIC assay_kit fmt::fmt
                      PRIVATE Boost::headers Eigen3::Eigen TBB::tbb cereal::cereal spdlog::spdlog yaml-cpp
                              PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_precompile_headers(assay_host PRIVATE ${assay_common_headers} <filesystem> <assay/plugin.hpp>)

if(ASSAY_SANITIZERS STREQUAL thread)
  # oneTBB is not built for this sanitizer, so threads.cpp tells it what the pool's loops promise.
  set_source_files_properties(base/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                              COMPILE_DEFINITIONS ASSAY_THREAD_SANITIZER SKIP_PRECOMPILE_HEADERS ON)
endif()

add_executable(assay cli/main.cpp)
target_link_libraries(assay PRIVATE assay_host CLI11::CLI11)
add_dependencies(assay plugins)
install(TARGETS assay RUNTIME DESTINATION bin)
install(FILES config/lineup.yaml DESTINATION share/assay)
configure_file(config/lineup.yaml ${PROJECT_BINARY_DIR}/share/assay/lineup.yaml COPYONLY)

# A library of its own, so that only a run under mpirun loads MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_library(assay_mpi MODULE execution/mpi/mpi_link.cpp)
  target_include_directories(assay_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(assay_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(assay assay_mpi)
  install(TARGETS assay_mpi LIBRARY DESTINATION lib)
endif()

# The report's page, as one script with D3 and one style sheet, which report.cpp embeds.
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist /usr/share/javascript/d3 REQUIRED)
set(page_scripts dom charts overview network sides trees terms models main)
list(TRANSFORM page_scripts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/report/page/\\0.js")
set(page_script ${CMAKE_CURRENT_BINARY_DIR}/page.js)
set(page_style ${CMAKE_CURRENT_SOURCE_DIR}/report/page/page.css)
add_custom_command(OUTPUT ${page_script} DEPENDS ${page_scripts}
                   COMMAND ${CMAKE_COMMAND} -E cat ${D3_SCRIPT} ${page_scripts} > ${page_script})
set_source_files_properties(report/report.cpp PROPERTIES OBJECT_DEPENDS "${page_script};${page_style}"
  COMPILE_DEFINITIONS "ASSAY_PAGE_SCRIPT=\"${page_script}\";ASSAY_PAGE_STYLE=\"${page_style}\"")
