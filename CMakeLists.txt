cmake_minimum_required(VERSION 3.25)
project(assay VERSION 0.1.0 DESCRIPTION "Data mining whose results people can read" LANGUAGES CXX)

option(ASSAY_TESTS "Build the tests" OFF)

option(ASSAY_WERROR "Treat compiler warnings as errors" OFF)
set(ASSAY_SANITIZERS "" CACHE STRING "As for -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# A build in a fresh checkout then takes a minute.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

# The build tree has the installed layout, so the program finds its plugins in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/..;$ORIGIN/../lib")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-math-errno
                    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>
                    # GCC 12 reports these in correct uses of std::string and std::variant.
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>"
                    $<$<BOOL:${ASSAY_WERROR}>:-Werror>)

if(ASSAY_SANITIZERS)
  add_compile_options(-fsanitize=${ASSAY_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ASSAY_SANITIZERS})
endif()

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_package(cereal REQUIRED)
find_package(date REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pegtl REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Vector code is compiled for AVX2, for AVX-512 and for any processor, and chosen as the program starts.
add_library(assay_vectors INTERFACE)
target_link_libraries(assay_vectors INTERFACE PkgConfig::highway)
target_compile_definitions(assay_vectors INTERFACE HWY_WANT_AVX3_DL "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

# Parsing these again for every source would be half of the build.
set(assay_common_headers <algorithm> <array> <cmath> <functional> <map> <memory> <numeric> <optional> <ranges> <span>
    <sstream> <string> <unordered_map> <variant> <vector> <fmt/format.h>)

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(plugins)
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

install(FILES host/cli/assay.1 DESTINATION share/man/man1)
install(FILES host/cli/completion.bash DESTINATION share/bash-completion/completions RENAME assay)
install(DIRECTORY docs pipelines DESTINATION share/doc/assay)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/assay)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The assay project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake, make, libgtest-dev, libeigen3-dev, openmpi-bin")
include(CPack)
