include(cmake/assay_add_plugin.cmake)

file(GLOB_RECURSE sdk_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(assay_sdk SHARED ${sdk_sources})
add_library(assay::sdk ALIAS assay_sdk)
target_compile_features(assay_sdk PUBLIC cxx_std_20)
target_include_directories(assay_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:include> PRIVATE src)
target_link_libraries(assay_sdk PRIVATE $<BUILD_INTERFACE:assay_vectors> Boost::headers date::date fmt::fmt
                      taocpp::pegtl FastFloat::fast_float nlohmann_json::nlohmann_json
                      simdjson::simdjson PkgConfig::utf8proc PkgConfig::xxhash ZLIB::ZLIB)

if(ASSAY_SANITIZERS)
  # A plugin that is built against such an SDK is then checked too.
  target_compile_options(assay_sdk INTERFACE -fsanitize=${ASSAY_SANITIZERS} -g1)
  target_link_options(assay_sdk INTERFACE -fsanitize=${ASSAY_SANITIZERS})
endif()

file(GLOB_RECURSE kit_sources CONFIGURE_DEPENDS kit/src/*.cpp)
add_library(assay_kit SHARED ${kit_sources})
add_library(assay::kit ALIAS assay_kit)
target_include_directories(assay_kit PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/kit/include>
                           $<INSTALL_INTERFACE:include> PRIVATE kit/src)
target_link_libraries(assay_kit PUBLIC assay_sdk PRIVATE $<BUILD_INTERFACE:assay_vectors> Eigen3::Eigen fmt::fmt)

# GCC vectorises few loops at -O2 without this.
foreach(library assay_sdk assay_kit)
  target_precompile_headers(${library} PRIVATE ${assay_common_headers})
  target_compile_options(${library} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endforeach()
set_target_properties(assay_sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(assay_kit PROPERTIES EXPORT_NAME kit)

install(TARGETS assay_sdk assay_kit EXPORT assay LIBRARY DESTINATION lib)
install(DIRECTORY include/ kit/include/ DESTINATION include)
install(EXPORT assay NAMESPACE assay:: FILE assay-targets.cmake DESTINATION lib/cmake/assay)
install(FILES cmake/assay-config.cmake cmake/assay_add_plugin.cmake DESTINATION lib/cmake/assay)
install(DIRECTORY template DESTINATION share/assay)

# The build tree serves plugin projects too.
export(EXPORT assay NAMESPACE assay:: FILE ${PROJECT_BINARY_DIR}/lib/cmake/assay/assay-targets.cmake)
foreach(file assay-config.cmake assay_add_plugin.cmake)
  configure_file(cmake/${file} ${PROJECT_BINARY_DIR}/lib/cmake/assay/${file} COPYONLY)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/assay)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/template ${PROJECT_BINARY_DIR}/share/assay/template SYMBOLIC)
