// Libraries that klab must refuse; a macro chooses which.
#include <cstdlib>

#if defined(OTHER_ABI)
extern "C" const int* klab_plugin_entry() {
  static const int version = 99;
  return &version;
}
#elif defined(DIES_ON_LOAD)
__attribute__((constructor)) static void die() { std::abort(); }
#endif
