// A first derivative by central differences of radius 4. `in` has four more points at each end.
#pragma once

#include <klab/plugin.hpp>

struct stencil : klab::problem {
  static constexpr int radius = 4;
  static constexpr float weights[radius] = {4.0F / 5, -1.0F / 5, 4.0F / 105, -1.0F / 280};

  klab::size n{*this, "n"};
  klab::input<float> in{*this, "in", n + 2 * radius};
  klab::output<float> out{*this, "out", n};

  // Differences cancel, so the error follows the inputs, which lie within ±1, and not the result.
  stencil() { out.tolerance(1e-6, 1e-6); }

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) {
      const float* centre = in.data() + i + radius;
      double sum = 0;
      for (int r = 1; r <= radius; ++r) sum += weights[r - 1] * (double{centre[r]} - centre[-r]);
      out[i] = static_cast<float>(sum);
    });
  }
  klab::work work() const { return {.bytes = in.bytes() + out.bytes(), .flops = 3 * radius * n}; }
};
