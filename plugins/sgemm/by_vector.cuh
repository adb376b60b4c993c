// Products of a matrix and a vector. No value of the matrix is used twice, so tiles gain nothing,
// and what counts is how many loads are in flight.
#pragma once

#include <algorithm>
#include <bit>

#include "parts.cuh"

/// Lane `lane` of `lanes` takes its share of the block's span of k. The terms of `line` are
/// `stride` apart.
__device__ inline float share_of_dot(const float* __restrict__ vector,
                                     const float* __restrict__ line, std::int64_t stride,
                                     unsigned k, unsigned span, unsigned lane, unsigned lanes) {
  const unsigned end = min(k, (blockIdx.y + 1) * span);
  float sum = 0;
#pragma unroll 1
  for (unsigned first = blockIdx.y * span + lane; first < end; first += loads_at_once * lanes) {
    float of_line[loads_at_once];
    float of_vector[loads_at_once];
#pragma unroll
    for (int j = 0; j < loads_at_once; ++j) {
      const unsigned i = first + j * lanes;
      of_line[j] = i < end ? line[i * stride] : 0;
      of_vector[j] = i < end ? vector[i] : 0;
    }
#pragma unroll
    for (int j = 0; j < loads_at_once; ++j) sum = fmaf(of_line[j], of_vector[j], sum);
  }
  return sum;
}

/// b is one column. A row of a gets a whole block, or one of a block's warps.
__global__ void __launch_bounds__(1024) multiply_column(unsigned m, unsigned k, unsigned span,
                                                        const float* a, const float* b, float* c) {
  const unsigned row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= m) return;
  float sum = share_of_dot(b, a + std::int64_t{row} * k, 1, k, span, threadIdx.x, blockDim.x);
  sum = blockDim.x == warp_size ? warp_sum(sum) : block_sum(sum);
  if (threadIdx.x == 0) c[std::int64_t{blockIdx.y} * m + row] = sum;
}

/// A block for each strip of b's columns, where a is one row.
__global__ void __launch_bounds__(1024)
    multiply_row(unsigned n, unsigned k, unsigned span, const float* a, const float* b, float* c) {
  const unsigned col = blockIdx.x * blockDim.x + threadIdx.x;
  const float sum =
      column_sum(col < n ? share_of_dot(a, b + col, n, k, span, threadIdx.y, blockDim.y) : 0);
  if (threadIdx.y == 0 && col < n) c[std::int64_t{blockIdx.y} * n + col] = sum;
}

/// How many threads share each of `sums` sums: enough for one round of loads, or to fill the
/// device.
inline int lanes_for(std::int64_t sums, std::int64_t k, int sms, int least, int most) {
  const auto wanted = std::min(klab::ceil_div(k, loads_at_once), klab::ceil_div(1536 * sms, sums));
  return std::clamp(int(std::bit_ceil(unsigned(wanted))), least, most);
}

/// Fills the `room` for blocks, unless a second launch would cost more than the rounds it saves.
inline std::int64_t parts_for(std::int64_t blocks, std::int64_t k, int lanes, int room) {
  const auto rounds = klab::ceil_div(k, lanes * loads_at_once);
  return rounds <= 5 ? 1 : std::clamp<std::int64_t>(room / blocks, 1, rounds);
}

inline void by_column(sgemm& p, klab::launch& launch) {
  const int lanes = lanes_for(p.m, p.k, launch.sms(), warp_size, 1024);
  const int rows = lanes == warp_size ? 4 : 1;
  in_parts(p, launch, parts_for(p.m, p.k, lanes, launch.sms()), lanes,
           [&](std::int64_t parts, std::int64_t span, float* into) {
             launch.with({{klab::ceil_div(p.m, rows), parts}, {lanes, rows}}, multiply_column, p.m,
                         p.k, span, p.a, p.b, into);
           });
}

/// A small b gets narrow strips and one launch, and a large one whole lines and many blocks.
inline void by_row(sgemm& p, klab::launch& launch) {
  const int sms = launch.sms();
  const bool is_large = p.b.count() > 3 << 20;
  const int if_small = p.n >= 24 * sms ? 32 : p.n >= 12 * sms ? 16 : 8;
  const int narrowest = is_large ? int(std::min<std::int64_t>(p.n, 32)) : if_small;
  const int lanes = lanes_for(p.n, p.k, sms, 1, (is_large ? 256 : 1024) / narrowest);
  const int width = std::max(narrowest, 128 / lanes);
  const auto strips = klab::ceil_div(p.n, width);
  in_parts(p, launch, parts_for(strips, p.k, lanes, is_large ? 8 * sms : sms), lanes,
           [&](std::int64_t parts, std::int64_t span, float* into) {
             launch.with({{strips, parts}, {width, lanes}}, multiply_row, p.n, p.k, span, p.a, p.b,
                         into);
           });
}
