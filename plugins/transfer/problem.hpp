// out = in, where one of the two is in host memory. The bytes cross the bus once.
#pragma once

#include <klab/plugin.hpp>

struct transfer : klab::problem {
  klab::size n{*this, "n"};
  klab::input<float> in{*this, "in", n};
  klab::output<float> out{*this, "out", n};

  transfer() { out.exact(); }

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) { out[i] = in[i]; });
  }
  klab::work work() const { return {.bytes = in.bytes()}; }
};
