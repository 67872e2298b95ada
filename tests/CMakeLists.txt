find_package(GTest REQUIRED)
include(GoogleTest)

# Plugins that misbehave, each in a folder of its own so that a test loads only the one that it wants.
function(add_test_plugin name source)
  assay_add_plugin(test_${name} ${source})
  target_compile_definitions(test_${name} PRIVATE ${ARGN})
  set_target_properties(test_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-plugins/${name})
  add_dependencies(assay_tests test_${name})
endfunction()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp fuzz/parsers.cpp)
add_executable(assay_tests ${test_sources})
target_include_directories(assay_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(assay_tests PRIVATE ASSAY_SOURCE="${PROJECT_SOURCE_DIR}")
# The tests themselves do little work, and compile in half the time like this.
target_compile_options(assay_tests PRIVATE -O0 -Wno-dangling-else)
target_link_libraries(assay_tests PRIVATE assay_host assay_kit GTest::gtest_main GTest::gmock)
target_precompile_headers(assay_tests PRIVATE ${assay_common_headers} <filesystem> <gmock/gmock.h> <assay/plugin.hpp>)
add_dependencies(assay_tests assay)
# A plugin by Clang loads into a host by GCC, but their sanitizers do not mix.
set(authors_compiler clang++-19)
if(ASSAY_SANITIZERS)
  set(authors_compiler ${CMAKE_CXX_COMPILER})
endif()
set_source_files_properties(host/authoring_test.cpp PROPERTIES COMPILE_DEFINITIONS
  ASSAY_AUTHORS_COMPILER="${authors_compiler}")
string(JOIN : long_tests Readable.Small* Rules.AreAs* Cart.PrunedIsAs* *.Seldom* RuleSearch.FindsTheSame* Packaging.* Docs*
       New/* Compare.* Experiment.EveryExample* Experiment.TheSavedOne* Thousand/*/1 Thousand/*/2)
gtest_discover_tests(assay_tests DISCOVERY_MODE PRE_TEST TEST_FILTER -${long_tests} PROPERTIES TIMEOUT 900)
gtest_discover_tests(assay_tests DISCOVERY_MODE PRE_TEST TEST_FILTER ${long_tests} PROPERTIES TIMEOUT 3000 LABELS long)

add_test_plugin(unruly misbehaving/unruly.cpp)
add_test_plugin(crashes_on_load misbehaving/unloadable.cpp CRASHES_ON_LOAD)
add_test_plugin(lacks_symbol misbehaving/unloadable.cpp LACKS_SYMBOL)
set_property(TARGET test_lacks_symbol PROPERTY LINK_OPTIONS "")
add_test_plugin(no_plugin misbehaving/unloadable.cpp NO_PLUGIN)
add_test_plugin(other_abi misbehaving/unloadable.cpp CRASHES_ON_LOAD OTHER_ABI)
add_test_plugin(debug_containers misbehaving/unloadable.cpp CRASHES_ON_LOAD _GLIBCXX_DEBUG)
add_test_plugin(old_strings misbehaving/unloadable.cpp CRASHES_ON_LOAD _GLIBCXX_USE_CXX11_ABI=0)

add_test(NAME Report.WorksInChromium COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/report/page.test.mjs)
set_tests_properties(Report.WorksInChromium PROPERTIES ENVIRONMENT ASSAY=$<TARGET_FILE:assay> TIMEOUT 900 LABELS long)

add_test_plugin(faulty misbehaving/faulty.cpp)

# The tests build the templates as an author would. This target only shows them to the linter.
file(GLOB template_sources ${PROJECT_SOURCE_DIR}/sdk/template/*/*.cpp)
add_library(templates OBJECT EXCLUDE_FROM_ALL ${template_sources})
target_link_libraries(templates PRIVATE assay::kit)

add_test_plugin(hazards misbehaving/hazards.cpp)

# Exports are checked by other programs.
function(add_export_test name python script)
  add_test(NAME ${name} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/deploy/${script} $<TARGET_FILE:assay> ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800 ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endfunction()

set(checkers ${CMAKE_CURRENT_SOURCE_DIR}/deploy/checkers)
add_export_test(Sqlite.AgreesWithPredictForEveryTrainer python3 agree.py sqlite)
add_export_test(Sqlite.AgreesWithPredictOnItsOwnTypes python3 natural_types.py sqlite)
add_export_test(Postgresql.AgreesWithPredictForEveryTrainer python3 agree.py postgresql)
add_export_test(Postgresql.AgreesWithPredictOnItsOwnTypes python3 natural_types.py postgresql)
add_export_test(Pmml.AgreesWithPredictForEveryTrainer ${checkers} agree.py pmml)
add_export_test(SqlServer.ParsesForEveryTrainer ${checkers} agree.py sqlserver)
add_export_test(Text.WorkedByHandAgreesWithPredict python3 by_hand.py)
set_tests_properties(Sqlite.AgreesWithPredictForEveryTrainer Postgresql.AgreesWithPredictForEveryTrainer
                     Pmml.AgreesWithPredictForEveryTrainer SqlServer.ParsesForEveryTrainer
                     Text.WorkedByHandAgreesWithPredict PROPERTIES LABELS long)
