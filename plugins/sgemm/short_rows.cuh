// The product of a matrix with short rows and a vector. Such a row cannot keep a warp busy, but
// rows follow each other in memory, so a block fetches many as one run.
#pragma once

#include <algorithm>
#include <bit>
#include <common/async_copy.cuh>
#include <common/warp.cuh>
#include <numeric>

#include "problem.hpp"

constexpr int short_row_threads = 256;
constexpr int longest_short_row = 2048;  // four of them and b take 40 KiB

/// A block takes `rows` rows: a multiple of four, so that they start on 16 bytes. Each is summed by
/// blockDim.x lanes of one warp.
__global__ void __launch_bounds__(short_row_threads)
    multiply_short_rows(unsigned m, unsigned k, unsigned rows, const float* a, const float* b,
                        float* c) {
  extern __shared__ float4 shared_memory[];
  auto* of_a = reinterpret_cast<float*>(shared_memory);
  auto* of_b = of_a + rows * k;
  const unsigned top = blockIdx.x * rows;
  const unsigned height = min(rows, m - top);
  const unsigned count = height * k;
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  a += std::int64_t{top} * k;
#pragma unroll 1
  for (unsigned i = thread; i < count / 4; i += short_row_threads)
    start_copy(shared_memory + i, reinterpret_cast<const float4*>(a) + i);
  if (const unsigned i = count / 4 * 4 + thread; i < count) start_copy(of_a + i, a + i);
#pragma unroll 1
  for (unsigned i = thread; i < k; i += short_row_threads) start_copy(of_b + i, b + i);
  end_batch();
  await_batches<0>();
  __syncthreads();

#pragma unroll 1
  for (unsigned first = 0; first < height; first += blockDim.y) {
    const unsigned row = first + threadIdx.y;
    float sum = 0;
    if (row < height) {
#pragma unroll 4
      for (unsigned i = threadIdx.x; i < k; i += blockDim.x)
        sum = fmaf(of_a[row * k + i], of_b[i], sum);
    }
    sum = warp_sum(sum, blockDim.x);
    if (threadIdx.x == 0 && row < height) c[top + row] = sum;
  }
}

inline void by_short_rows(sgemm& p, klab::launch& launch) {
  // The rows of one warp start in the same few banks if a large power of two divides k.
  const auto k = unsigned(p.k);
  const int for_banks = std::gcd(k, 64u) / 4;
  const int lanes = std::min(std::max<int>(std::bit_ceil((k + 15) / 16), for_banks), warp_size);
  const int floats = p.a.count() < 1 << 20 ? 1024 : k < 256 ? 2048 : 4096;
  const int rows = std::max(floats / k / 4, 1u) * 4;
  const int shared_bytes = (rows + 1) * k * sizeof(float);
  launch.with({klab::ceil_div(p.m, rows), {lanes, short_row_threads / lanes}, shared_bytes},
              multiply_short_rows, p.m, p.k, rows, p.a, p.b, p.c);
}
