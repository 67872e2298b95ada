cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, or Debug for gdb")
project(my-plugin CXX)
enable_testing()

find_package(assay REQUIRED)
assay_add_plugin(my-plugin my-plugin.cpp)
assay_add_plugin_test(my-plugin test.cpp)
