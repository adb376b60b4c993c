// Split-K: where c has too few tiles for the SMs, each block takes a part of k, and a second kernel
// adds their sums.
#pragma once

#include "../matrix.cuh"

namespace hopper {

/// The floats in a row of partial sums, which takes 16-byte accesses.
__host__ __device__ inline int get_partial_stride(int n) { return (n + 3) / 4 * 4; }

/// A thread for each four elements of a row.
__global__ void add_partial_sums(int m, int n, int part_count, const float4* __restrict__ sums,
                                 bfloat16* __restrict__ c) {
  const int row_vectors = get_partial_stride(n) / 4;
  const auto vector_count = std::int64_t{m} * row_vectors;
  const auto index = thread_in_grid();
  if (index >= vector_count) return;
  float totals[4] = {};
#pragma unroll 8
  for (int part = 0; part < part_count; ++part) {
    const float4 terms = sums[part * vector_count + index];
    totals[0] += terms.x;
    totals[1] += terms.y;
    totals[2] += terms.z;
    totals[3] += terms.w;
  }
  const auto row = index / row_vectors;
  const int col = int(index % row_vectors) * 4;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (col + i < n) c[row * n + col + i] = __float2bfloat16(totals[i]);
  }
}

}  // namespace hopper
