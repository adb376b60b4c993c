#pragma once

#include "abi.h"

#define KLAB_QUOTE_TOKEN(token) #token
#define KLAB_QUOTE(macro) KLAB_QUOTE_TOKEN(macro)
#ifndef KLAB_CPU
#define KLAB_FOR_CPU 0
#define KLAB_COMPILER                                                                           \
  "nvcc " KLAB_QUOTE(__CUDACC_VER_MAJOR__) "." KLAB_QUOTE(__CUDACC_VER_MINOR__) "." KLAB_QUOTE( \
      __CUDACC_VER_BUILD__)
#else
#define KLAB_FOR_CPU 1
#define KLAB_COMPILER "c++ " __VERSION__
#endif

namespace klab::detail {

/// What this library holds. Hidden, or two plugins would share it.
__attribute__((visibility("hidden"))) inline klab_plugin this_plugin{
    KLAB_ABI_VERSION, KLAB_FOR_CPU, KLAB_COMPILER, nullptr, nullptr, nullptr};

/// A static object that adds its entry to the end of one of this_plugin's lists.
template <class Entry>
class listed {
 public:
  listed(const Entry*& list, const Entry& entry) : entry_(entry) {
    auto** end = &list;
    while (*end) end = const_cast<const Entry**>(&(*end)->next);
    *end = &entry_;
  }
  listed(const listed&) = delete;
  listed& operator=(const listed&) = delete;

 private:
  mutable Entry entry_;
};

}  // namespace klab::detail

extern "C" __attribute__((used, visibility("default"))) inline const klab_plugin*
klab_plugin_entry() {
  return &klab::detail::this_plugin;
}
