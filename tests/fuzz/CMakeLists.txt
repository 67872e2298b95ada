add_executable(fuzzer main.cpp parsers.cpp)
target_link_libraries(fuzzer PRIVATE assay_host)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzer csv arff cart cost_complexity random_splits label_metrics)
