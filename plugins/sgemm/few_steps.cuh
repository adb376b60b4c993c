// A product with only a few steps of k. Writing c sets the pace, so it is written in order, and a
// and b are left to the L1.
#pragma once

#include <algorithm>

#include "problem.hpp"

constexpr int few_steps_rows = 4;

/// A thread takes some elements of one column, blockDim.y rows apart.
__global__ void __launch_bounds__(256)
    multiply_few_steps(unsigned m, unsigned n, unsigned k, unsigned blocks_across,
                       const float* __restrict__ a, const float* __restrict__ b,
                       float* __restrict__ c) {
  const unsigned top = blockIdx.x / blocks_across * blockDim.y * few_steps_rows + threadIdx.y;
  const unsigned col = blockIdx.x % blocks_across * blockDim.x + threadIdx.x;
  if (top >= m || col >= n) return;
  const unsigned rows_left = m - top;
  a += std::int64_t{top} * k;
  b += col;
  float sums[few_steps_rows] = {};
#pragma unroll 1
  for (unsigned step = 0; step < k; ++step, ++a, b += n) {
    const float of_b = *b;
#pragma unroll
    for (int i = 0; i < few_steps_rows; ++i)
      sums[i] = fmaf(a[min(i * blockDim.y, rows_left - 1) * k], of_b, sums[i]);
  }
  c += std::int64_t{top} * n + col;
#pragma unroll
  for (int i = 0; i < few_steps_rows; ++i, c += std::int64_t{blockDim.y} * n) {
    if (i * blockDim.y < rows_left) *c = sums[i];
  }
}

/// The narrower c is, the more of a tile would be wasted, and the more steps count as few.
inline bool has_few_steps(const sgemm& p) {
  return p.k <= 4 || (p.k <= 24 && p.n * p.k <= 256 && p.m >= 15000);
}

inline void in_few_steps(sgemm& p, klab::launch& launch) {
  const auto across = klab::ceil_div(p.n, 256);
  const std::int64_t width =
      across == 1 ? std::int64_t{p.n} : klab::ceil_div(p.n, across * 32) * 32;
  const auto height = 256 / width;
  launch.with({across * klab::ceil_div(p.m, height * few_steps_rows), {width, height}},
              multiply_few_steps, p.m, p.n, p.k, across, p.a, p.b, p.c);
}
