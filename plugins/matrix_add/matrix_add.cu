#include <common/grid.hpp>
#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(matrix_add);

__global__ void add_tiles(std::int64_t rows, std::int64_t cols, const float* a, const float* b,
                          float* c) {
  const auto col = thread_in_grid();
  const auto row = std::int64_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const auto i = row * cols + col;
  if (row < rows && col < cols) c[i] = a[i] + b[i];
}

// A 2D grid of 2D blocks, one thread an element. It does well while a block is at least a warp
// wide, so that each warp reads one run of memory.
KLAB_VARIANT(matrix_add, tiles)(matrix_add& p, klab::launch& launch) {
  over_matrix(launch, p.extent(), add_tiles, p.rows, p.cols, p.a, p.b, p.c);
}

__global__ void add_columns(std::int64_t rows, std::int64_t cols, const float* a, const float* b,
                            float* c) {
  const auto col = thread_in_grid();
  if (col >= cols) return;
  for (auto i = col; i < rows * cols; i += cols) c[i] = a[i] + b[i];
}

// A 1D grid of 1D blocks: each thread walks down a column. Its reads are consecutive across the
// warp, but it takes a very wide matrix to give a current GPU enough threads.
KLAB_VARIANT(matrix_add, columns)(matrix_add& p, klab::launch& launch) {
  const auto threads = launch.shape(p.cols).block.count();
  launch.with({klab::ceil_div(p.cols, threads), threads}, add_columns, p.rows, p.cols, p.a, p.b,
              p.c);
}

// A 2D grid of 1D blocks: each block takes a piece of one row. It is the first kernel with the
// flattest block, and wins unless rows are shorter than a block.
KLAB_VARIANT(matrix_add, row_pieces)(matrix_add& p, klab::launch& launch) {
  const klab::extent block = launch.shape(p.cols).block.count();
  launch.with({grid_of(p.extent(), block), block}, add_tiles, p.rows, p.cols, p.a, p.b, p.c);
}
