#include <klab/plugin.hpp>

inline int twin_value() {
  static const int value = TWIN_VALUE;
  return value;
}

struct TWIN : klab::problem {
  klab::size n{*this, "n"};
  klab::output<int> out{*this, "out", 2};

  void reference() { out[0] = out[1] = TWIN_VALUE; }
};

__global__ void sign(int* out, int from_host) {
  out[0] = TWIN_VALUE;
  out[1] = from_host;
}

#define REGISTER(name)                                             \
  KLAB_PROBLEM(name);                                              \
  KLAB_VARIANT(name, same_name)(name & p, klab::launch & launch) { \
    launch.with({1, 1}, sign, p.out, twin_value());                \
  }
REGISTER(TWIN)
