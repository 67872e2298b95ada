// Libraries that cannot be loaded, each for the reason that a definition names.
#include <assay/abi.hpp>
#include <cstdlib>

#ifdef OTHER_ABI
#undef ASSAY_ABI
#define ASSAY_ABI "0"
#endif

#ifdef CRASHES_ON_LOAD
[[gnu::constructor]] static void crash() { std::abort(); }
#endif

#ifdef LACKS_SYMBOL
void defined_nowhere();
#else
[[maybe_unused]] static void defined_nowhere() {}
#endif

#ifndef NO_PLUGIN
extern "C" [[gnu::visibility("default"), gnu::section(ASSAY_TAG)]] void (*const assay_plugin)() = defined_nowhere;
#endif
