// Two formulas whose variants trade digits for time. The results are doubles and the tolerances let
// the roughest variant pass, so the lesson is in the column `max_error`.
#pragma once

#include <cmath>
#include <klab/plugin.hpp>

struct pointwise : klab::problem {
  klab::size n{*this, "n"};
  klab::input<float> x{*this, "x", n};
  klab::output<double> y{*this, "y", n};

  klab::work work() const { return {.bytes = x.bytes() + y.bytes()}; }
};

// y = sin x + sin 2x + sin 4x + ... Doubling is exact, so all error is in the sines and the sum.
struct precision : pointwise {
  static constexpr int terms = 12;

  precision() { y.tolerance(2e-3, 0); }

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) {
      y[i] = 0;
      for (int term = 0; term < terms; ++term) y[i] += std::sin(std::ldexp(double{x[i]}, term));
    });
  }
};

// y = 1 + x + x² + ... by Horner's rule: one multiplication and one addition a term.
struct polynomial : pointwise {
  static constexpr int terms = 256;

  polynomial() {
    x.uniform(-0.9, 0.9);
    y.tolerance(1e-6, 2e-6);
  }

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) {
      y[i] = x[i] == 1 ? terms : (1 - std::pow(double{x[i]}, terms)) / (1.0 - x[i]);
    });
  }
  klab::work work() const { return {.bytes = pointwise::work().bytes, .flops = 2 * n * terms}; }
};
