# Each folder KIND/NAME is one plugin. Like an outsider's, it sees only the SDK's public headers.
file(GLOB plugin_sources CONFIGURE_DEPENDS */*/*.cpp)
list(TRANSFORM plugin_sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE plugin_folders)
list(REMOVE_DUPLICATES plugin_folders)

add_custom_target(plugins)
foreach(folder ${plugin_folders})
  cmake_path(GET folder FILENAME name)
  file(GLOB sources ${folder}/*.cpp)
  assay_add_plugin(${name} ${sources})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/assay)
  install(TARGETS ${name} LIBRARY DESTINATION lib/assay)
  add_dependencies(plugins ${name})
endforeach()

find_library(LIBCSV NAMES libcsv.so csv REQUIRED)
target_link_libraries(csv PRIVATE ${LIBCSV})
