// out[0] = the sum of n ints.
#pragma once

#include <klab/plugin.hpp>

struct reduce_i32 : klab::problem {
  using value = int;
  klab::size n{*this, "n"};
  klab::input<int> in{*this, "in", n};
  klab::output<int> out{*this, "out", 1};

  // No value is zero, so any that is dropped shows. Random signs keep every partial sum small.
  reduce_i32() {
    in.generate([](std::int64_t, klab::random& random) {
      const auto drawn = static_cast<int>(random.bits() % 2048) - 1024;
      return drawn + (drawn >= 0);
    });
  }

  void reference() {
    unsigned sum = 0;  // wraps as a GPU does, should an experiment's own inputs overflow
    const int* values = in;
#pragma omp parallel for reduction(+ : sum) if (n > 1 << 18)
    for (std::int64_t i = 0; i < std::int64_t{n}; ++i) sum += values[i];
    out[0] = static_cast<int>(sum);
  }
  klab::work work() const { return {.bytes = in.bytes()}; }
};
