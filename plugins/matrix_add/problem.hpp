// c = a + b for matrices. The work is vector_add's; the question is how to lay threads over it.
#pragma once

#include <klab/plugin.hpp>

struct matrix_add : klab::problem {
  klab::size rows{*this, "rows"};
  klab::size cols{*this, "cols"};
  klab::input<float> a{*this, "a", rows, cols};
  klab::input<float> b{*this, "b", rows, cols};
  klab::output<float> c{*this, "c", rows, cols};

  void reference() {
    klab::parallel_for(c.count(), [&](std::int64_t i) { c[i] = a[i] + b[i]; });
  }
  klab::work work() const { return {.bytes = 3 * c.bytes(), .flops = c.count()}; }
  klab::extent extent() const { return {cols, rows}; }
};
