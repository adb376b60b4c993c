// A transpose with 16-byte accesses, for sides that are multiples of its tile's.
#pragma once

#include <common/prefetch.cuh>

#include "problem.hpp"

constexpr int whole_side = 64;
constexpr int squares_across = whole_side / 4;

/// Each thread turns a square of 4 × 4 in its registers, and the block sorts the squares' rows in
/// shared memory. It also has the L2 fetch the tile that is `Ahead` blocks on.
template <int Ahead>
__global__ void __launch_bounds__(squares_across* squares_across)
    turn_whole_tile(int rows, int cols, unsigned tiles_down, const float* __restrict__ in,
                    float* __restrict__ out) {
  __shared__ float4 tile[whole_side][squares_across];
  const auto top_of = [&](unsigned block) { return int(block % tiles_down * whole_side); };
  const auto left_of = [&](unsigned block) { return int(block / tiles_down * whole_side); };
  const auto row_of = [&](unsigned block, int row) {
    return in + std::int64_t{top_of(block) + row} * cols + left_of(block);
  };
  const int x = threadIdx.x % squares_across;
  const int y = threadIdx.x / squares_across;

  float4 held[4];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    held[i] = reinterpret_cast<const float4*>(row_of(blockIdx.x, 4 * y + i))[x];
  if (Ahead > 0 && threadIdx.x < whole_side && blockIdx.x + Ahead < gridDim.x)
    fetch_into_l2(row_of(blockIdx.x + Ahead, threadIdx.x), whole_side * sizeof(float));

  // In place of padding, each square's place in its row is shuffled to keep the banks apart.
  const int place = y ^ x % 8;
  tile[4 * x + 0][place] = make_float4(held[0].x, held[1].x, held[2].x, held[3].x);
  tile[4 * x + 1][place] = make_float4(held[0].y, held[1].y, held[2].y, held[3].y);
  tile[4 * x + 2][place] = make_float4(held[0].z, held[1].z, held[2].z, held[3].z);
  tile[4 * x + 3][place] = make_float4(held[0].w, held[1].w, held[2].w, held[3].w);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int col = y + i * squares_across;
    float* to = out + std::int64_t{left_of(blockIdx.x) + col} * rows + top_of(blockIdx.x);
    reinterpret_cast<float4*>(to)[x] = tile[col][x ^ col / 4 % 8];
  }
}

inline bool has_whole_tiles(const transpose& p) {
  return p.rows % whole_side == 0 && p.cols % whole_side == 0 && p.rows <= INT32_MAX &&
         p.cols <= INT32_MAX;
}

inline void in_whole_tiles(transpose& p, klab::launch& launch) {
  const auto kernel = launch.once([&] {
    // On large data an H100 or H200 does best with three blocks on each SM, fed by the prefetch.
    constexpr int percent_for_three = 28;
    cudaFuncAttributes built;
    klab::check(cudaFuncGetAttributes(&built, turn_whole_tile<192>));
    if (p.in.count() <= 1 << 26 || built.ptxVersion != 90 || built.binaryVersion != 90)
      return &turn_whole_tile<0>;
    klab::check(cudaFuncSetAttribute(
        turn_whole_tile<192>, cudaFuncAttributePreferredSharedMemoryCarveout, percent_for_three));
    return &turn_whole_tile<192>;
  });
  const auto down = p.rows / whole_side;
  launch.with({down * (p.cols / whole_side), squares_across * squares_across}, kernel, p.rows,
              p.cols, down, p.in, p.out);
}
