// A matrix product in which each thread works out a small square of c. This file knows nothing of
// klab: experiments/sgemm_tiles.yaml compiles it for each pair of sizes.
#pragma once

#include <cstdint>

/// A block of (Tile / Each)² threads, in one dimension, takes Tile × Tile elements of c.
template <int Tile, int Each>
__global__ void __launch_bounds__(Tile / Each * Tile / Each, Each == 8 ? 2 : 1)
    multiply_in_registers(int m, int n, int k, const float* a, const float* b, float* c) {
  constexpr int depth = 16;
  constexpr int side = Tile / Each;
  constexpr int threads = side * side;
  constexpr int loads = Tile * depth / threads;
  static_assert(Tile % Each == 0 && Tile * depth % threads == 0, "threads must share evenly");
  __shared__ float of_a[Tile][depth + 1];
  __shared__ float of_b[depth][Tile];
  const int top = blockIdx.y * Tile;
  const int left = blockIdx.x * Tile;
  const int x = threadIdx.x % side;
  const int y = threadIdx.x / side;

  float sums[Each][Each] = {};
  for (int done = 0; done < k; done += depth) {
    // All the loads go out before the first is awaited.
    float from_a[loads];
    float from_b[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int at = i * threads + threadIdx.x;
      const int row = min(top + at / depth, m - 1);
      const int col = min(left + at % Tile, n - 1);
      from_a[i] = a[std::int64_t{row} * k + min(done + at % depth, k - 1)];
      from_b[i] = b[std::int64_t{min(done + at / Tile, k - 1)} * n + col];
    }
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int at = i * threads + threadIdx.x;
      of_a[at / depth][at % depth] = done + at % depth < k ? from_a[i] : 0;
      of_b[at / Tile][at % Tile] = done + at / Tile < k ? from_b[i] : 0;
    }
    __syncthreads();
#pragma unroll 4
    for (int step = 0; step < depth; ++step) {
      for (int i = 0; i < Each; ++i) {
        for (int j = 0; j < Each; ++j)
          sums[i][j] += of_a[y + i * side][step] * of_b[step][x + j * side];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < Each * Each; ++i) {
    const std::int64_t row = top + y + i / Each * side;
    const int col = left + x + i % Each * side;
    if (row < m && col < n) c[row * n + col] = sums[i / Each][i % Each];
  }
}
