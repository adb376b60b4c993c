// From one dot product a thread to tiles in shared memory and in registers.
#include <common/grid.hpp>
#include <common/warp.cuh>

#include "problem.hpp"
#include "register_tiles.cuh"

template <bool AlongRows>
__global__ void dot_products(int m, int n, int k, const float* a, const float* b, float* c) {
  const auto x = thread_in_grid();
  const auto y = std::int64_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const auto row = AlongRows ? y : x;
  const auto col = AlongRows ? x : y;
  if (row >= m || col >= n) return;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[std::int64_t{i} * n + col];
  c[row * n + col] = sum;
}

// x picks the row, as c[x][y] tempts one to write. The lanes of a warp then read different rows of
// a, and each load becomes many.
KLAB_VARIANT(sgemm, naive)(sgemm& p, klab::launch& launch) {
  over_matrix(launch, {p.m, p.n}, dot_products<false>, p.m, p.n, p.k, p.a, p.b, p.c);
}

// x picks the column. A warp shares its values of a and reads consecutive ones of b.
KLAB_VARIANT(sgemm, coalesced)(sgemm& p, klab::launch& launch) {
  over_matrix(launch, {p.n, p.m}, dot_products<true>, p.m, p.n, p.k, p.a, p.b, p.c);
}

constexpr int square_side = 32;

__global__ void multiply_squares(int m, int n, int k, const float* a, const float* b, float* c) {
  __shared__ float of_a[square_side][square_side];
  __shared__ float of_b[square_side][square_side];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const auto row = std::int64_t{blockIdx.y} * square_side + y;
  const auto col = std::int64_t{blockIdx.x} * square_side + x;
  float sum = 0;
  for (std::int64_t done = 0; done < k; done += square_side) {
    of_a[y][x] = row < m && done + x < k ? a[row * k + done + x] : 0;
    of_b[y][x] = col < n && done + y < k ? b[(done + y) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < square_side; ++i) sum += of_a[y][i] * of_b[i][x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// A block stages squares of a and b in shared memory and uses each value 32 times. Every
// multiplication still needs two loads, so shared memory is the new limit.
KLAB_VARIANT(sgemm, tiled, klab::own_shape)(sgemm& p, klab::launch& launch) {
  const klab::extent block{square_side, square_side};
  launch.with({grid_of(p.extent(), block), block}, multiply_squares, p.m, p.n, p.k, p.a, p.b, p.c);
}

// Each thread keeps 8 × 8 sums in registers, so 16 loads feed 64 multiplications. It wins once c
// has enough tiles of 128 × 128 to fill the device.
KLAB_VARIANT(sgemm, register_tiled, klab::own_shape)(sgemm& p, klab::launch& launch) {
  launch.with({grid_of(p.extent(), {128, 128}), 256}, multiply_in_registers<128, 8>, p.m, p.n, p.k,
              p.a, p.b, p.c);
}
