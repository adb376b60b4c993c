// Transposes that turn a tile round in shared memory, so both reads and writes are consecutive.
#include <common/grid.hpp>

#include "problem.hpp"

constexpr int tile_side = 32;
constexpr int tile_step = 8;  // rows of threads in a block; each thread moves four elements

template <int Padding>
__global__ void turn_tile(std::int64_t rows, std::int64_t cols, const float* in, float* out) {
  __shared__ float tile[tile_side][tile_side + Padding];
  const auto top = std::int64_t{blockIdx.y} * tile_side;
  const auto left = std::int64_t{blockIdx.x} * tile_side;
  const int x = threadIdx.x;
#pragma unroll
  for (int i = 0; i < tile_side; i += tile_step) {
    const int y = threadIdx.y + i;
    tile[y][x] = top + y < rows && left + x < cols ? in[(top + y) * cols + left + x] : 0;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < tile_side; i += tile_step) {
    const int y = threadIdx.y + i;
    if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}

template <int Padding>
void in_tiles(transpose& p, klab::launch& launch) {
  const auto grid = grid_of(p.extent(), {tile_side, tile_side});
  launch.with({grid, {tile_side, tile_step}}, turn_tile<Padding>, p.rows, p.cols, p.in, p.out);
}

// Global memory is now used well, but shared memory has 32 banks and a column of the tile lies in
// one of them. A warp's read of it takes 32 turns.
KLAB_VARIANT(transpose, tiled, klab::own_shape)(transpose& p, klab::launch& launch) {
  in_tiles<0>(p, launch);
}

// One spare element a row shifts each row by a bank, so a column is read in one turn.
KLAB_VARIANT(transpose, padded, klab::own_shape)(transpose& p, klab::launch& launch) {
  in_tiles<1>(p, launch);
}
