// The product without tensor cores: tiles in shared memory, and 4 × 4 sums in each thread.
#pragma once

#include "matrix.cuh"

namespace scalar {

constexpr int tile_side = 64;
constexpr int tile_depth = 16;
constexpr int thread_side = 4;
constexpr int row_threads = tile_side / thread_side;
constexpr int thread_count = row_threads * row_threads;

__global__ void __launch_bounds__(thread_count)
    multiply_tiles(matrix_view a, matrix_view b, bfloat16* c) {
  // The tile of a is transposed, so a thread's values are consecutive in both.
  alignas(16) __shared__ float a_tile[tile_depth][tile_side + thread_side];
  alignas(16) __shared__ float b_tile[tile_depth][tile_side];
  const tile_origin origin = locate_square_tile(b.cols, tile_side);
  const int first_row = threadIdx.x / row_threads * thread_side;
  const int first_col = threadIdx.x % row_threads * thread_side;
  float sums[thread_side][thread_side] = {};

  for (int first_k = 0; first_k < a.cols; first_k += tile_depth) {
#pragma unroll
    for (int first = 0; first < tile_side * tile_depth; first += thread_count) {
      const unsigned i = first + threadIdx.x;
      a_tile[i % tile_depth][i / tile_depth] =
          __bfloat162float(a.load_element(origin.row + i / tile_depth, first_k + i % tile_depth));
      b_tile[i / tile_side][i % tile_side] =
          __bfloat162float(b.load_element(first_k + i / tile_side, origin.col + i % tile_side));
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < tile_depth; ++k) {
#pragma unroll
      for (int y = 0; y < thread_side; ++y) {
#pragma unroll
        for (int x = 0; x < thread_side; ++x) {
          sums[y][x] += a_tile[k][first_row + y] * b_tile[k][first_col + x];
        }
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int y = 0; y < thread_side; ++y) {
#pragma unroll
    for (int x = 0; x < thread_side; ++x) {
      const std::int64_t row = origin.row + first_row + y;
      const int col = origin.col + first_col + x;
      if (row < a.rows && col < b.cols) c[row * b.cols + col] = __float2bfloat16(sums[y][x]);
    }
  }
}

inline void multiply(gemm_bf16& p, klab::launch& launch) {
  const auto [a, b] = get_operands(p);
  launch.with({count_square_tiles(p, tile_side), thread_count}, multiply_tiles, a, b, p.c);
}

}  // namespace scalar
