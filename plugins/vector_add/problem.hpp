// c = a + b. One addition for twelve bytes moved, so memory sets the pace.
#pragma once

#include <klab/plugin.hpp>

struct vector_add : klab::problem {
  klab::size n{*this, "n"};
  klab::input<float> a{*this, "a", n};
  klab::input<float> b{*this, "b", n};
  klab::output<float> c{*this, "c", n};

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) { c[i] = a[i] + b[i]; });
  }
  klab::work work() const { return {.bytes = 12 * n, .flops = n}; }
};
