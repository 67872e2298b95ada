# assay_add_plugin(NAME SOURCE...) builds the plugin NAME.so as the target NAME, with the SDK and the kit.
function(assay_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE assay::kit)
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  # An undefined symbol is then an error here, and not when the host loads the plugin. Clang's sanitizers leave some.
  if(NOT ASSAY_SANITIZERS AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# assay_add_plugin_test(NAME SOURCE...) builds GoogleTest tests of the plugin NAME, if GoogleTest is installed.
function(assay_add_plugin_test name)
  find_package(GTest QUIET)
  if(NOT GTest_FOUND)
    message(STATUS "GoogleTest was not found, so the tests of ${name} are not built")
    return()
  endif()
  add_executable(${name}-test ${ARGN} $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${name}-test PRIVATE $<TARGET_PROPERTY:${name},LINK_LIBRARIES> GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}-test)
endfunction()
