// out[0] = the sum of n floats, in any order.
#pragma once

#include <klab/plugin.hpp>

struct reduce_f32 : klab::problem {
  using value = float;
  klab::size n{*this, "n"};
  klab::input<float> in{*this, "in", n};
  klab::output<float> out{*this, "out", 1};

  reduce_f32() { out.sum_of(n, in); }

  void reference() {
    double sum = 0;
    const float* values = in;
#pragma omp parallel for reduction(+ : sum) if (n > 1 << 18)
    for (std::int64_t i = 0; i < std::int64_t{n}; ++i) sum += values[i];
    out[0] = static_cast<float>(sum);
  }
  klab::work work() const { return {.bytes = in.bytes(), .flops = n}; }
};
