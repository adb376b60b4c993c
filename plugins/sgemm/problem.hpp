// c = a·b in single precision, where a is m×k and b is k×n. Each value is used many times, so
// arithmetic can set the pace, if the data is kept close.
#pragma once

#include <klab/plugin.hpp>

struct sgemm : klab::problem {
  klab::size m{*this, "m"};
  klab::size n{*this, "n"};
  klab::size k{*this, "k"};
  klab::input<float> a{*this, "a", m, k};
  klab::input<float> b{*this, "b", k, n};
  klab::output<float> c{*this, "c", m, n};

  sgemm() {
    decline_if(m > 1 << 30 || n > 1 << 30 || k > 1 << 30, "no side may be longer than 2^30");
    c.sum_of(k, a, b);
  }

  void reference();
  klab::work work() const {
    return {.bytes = a.bytes() + b.bytes() + c.bytes(), .flops = 2 * m * n * k};
  }
  klab::extent extent() const { return {n, m}; }
};
