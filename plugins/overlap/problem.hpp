// Takes each value `steps` steps through a random number generator. The data starts and ends on the
// host, so the job is a copy up, a kernel and a copy down.
#pragma once

#include <klab/plugin.hpp>

struct overlap : klab::problem {
  static constexpr unsigned multiplier = 1664525;
  static constexpr unsigned increment = 1013904223;

  klab::size n{*this, "n"};
  klab::param steps{*this, "steps", 16};
  klab::input<unsigned> in{*this, "in", n};
  klab::output<unsigned> out{*this, "out", n};

  // Any number of linear steps is one linear step, which spares the host the work.
  void reference() {
    unsigned times = 1;
    unsigned plus = 0;
    for (std::int64_t step = 0; step < steps; ++step) {
      times *= multiplier;
      plus = plus * multiplier + increment;
    }
    klab::parallel_for(n, [&](std::int64_t i) { out[i] = in[i] * times + plus; });
  }
  klab::work work() const { return {.bytes = in.bytes() + out.bytes()}; }
};
