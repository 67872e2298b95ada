#pragma once

#include <version>

// A plugin and its host exchange C++ objects, so they must agree on every layout. The tag names what
// decides those. It is the name of a section, which the host can read without running any of the
// plugin's code, even in a stripped library.

// Changes with every change to a type or a virtual function in these headers.
#define ASSAY_ABI "2"

#if defined(_LIBCPP_VERSION)
#define ASSAY_STANDARD_LIBRARY "libcxx"
#elif _GLIBCXX_USE_CXX11_ABI
#define ASSAY_STANDARD_LIBRARY "libstdcxx"
#else
#define ASSAY_STANDARD_LIBRARY "libstdcxx_old_strings"
#endif

#if defined(_GLIBCXX_DEBUG)
#define ASSAY_CONTAINERS "debug"
#else
#define ASSAY_CONTAINERS "plain"
#endif

#define ASSAY_TAG_PREFIX ".assay."
#define ASSAY_TAG ASSAY_TAG_PREFIX ASSAY_ABI "." ASSAY_STANDARD_LIBRARY "." ASSAY_CONTAINERS
