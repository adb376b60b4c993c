// out[i] = in[0] + ... + in[i]. Each result depends on all before it, yet the work can be shared.
#pragma once

#include <klab/plugin.hpp>

struct scan : klab::problem {
  klab::size n{*this, "n"};
  klab::input<int> in{*this, "in", n};
  klab::output<int> out{*this, "out", n};

  void reference() {
    unsigned sum = 0;  // wraps as a GPU does, should an experiment's own inputs overflow
    for (std::int64_t i = 0; i < n; ++i) out[i] = static_cast<int>(sum += in[i]);
  }
  klab::work work() const { return {.bytes = in.bytes() + out.bytes()}; }
};
