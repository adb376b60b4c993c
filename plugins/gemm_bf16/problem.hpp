// c = a·b in bfloat16 with float accumulation, where a is m×k and b is k×n. Tensor cores multiply
// so fast that the difficulty is to supply them with operands.
#pragma once

#include <cuda_bf16.h>

#include <klab/plugin.hpp>

struct gemm_bf16 : klab::problem {
  klab::size m{*this, "m"};
  klab::size n{*this, "n"};
  klab::size k{*this, "k"};
  klab::input<__nv_bfloat16> a{*this, "a", m, k};
  klab::input<__nv_bfloat16> b{*this, "b", k, n};
  klab::output<__nv_bfloat16> c{*this, "c", m, n};

  gemm_bf16() {
    decline_if(m > 1 << 30 || n > 1 << 30 || k > 1 << 30, "m, n or k exceeds 2^30");
    c.sum_of(k, a, b);
    // Partial and whole tiles, with and without 16-byte rows in a and in b.
    check_at({1, 1, 1});
    check_at({17, 33, 9});
    check_at({64, 64, 64});
    check_at({127, 136, 131});
    check_at({130, 257, 72});
    check_at({257, 264, 328});
    check_at({5, 24, 4104});
  }

  void reference();
  klab::work work() const {
    return {.bytes = a.bytes() + b.bytes() + c.bytes(), .flops = 2 * m * n * k};
  }
  klab::extent extent() const { return {n, m}; }
};
