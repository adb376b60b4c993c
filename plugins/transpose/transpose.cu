// Transposes that go straight from global memory to global memory. Either the reads or the writes
// of a warp are consecutive, never both.
#include <common/grid.hpp>
#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(transpose);

__global__ void read_rows(std::int64_t rows, std::int64_t cols, const float* in, float* out) {
  const auto col = thread_in_grid();
  const auto row = std::int64_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

// By row: a warp reads along a row, and scatters its writes down a column.
KLAB_VARIANT(transpose, naive)(transpose& p, klab::launch& launch) {
  over_matrix(launch, p.extent(), read_rows, p.rows, p.cols, p.in, p.out);
}

template <int Each>
__device__ void gather_column(std::int64_t rows, std::int64_t cols, const float* __restrict__ in,
                              float* __restrict__ out, std::int64_t block_x, std::int64_t block_y) {
  const auto first = block_x * blockDim.x * Each + threadIdx.x;
  const auto col = block_y * blockDim.y + threadIdx.y;
  if (col >= cols) return;
  float held[Each];
#pragma unroll
  for (int i = 0; i < Each; ++i) {
    const auto row = first + i * blockDim.x;
    held[i] = row < rows ? in[row * cols + col] : 0;
  }
#pragma unroll
  for (int i = 0; i < Each; ++i) {
    const auto row = first + i * blockDim.x;
    if (row < rows) out[col * rows + row] = held[i];
  }
}

template <int Each>
__global__ void read_columns(std::int64_t rows, std::int64_t cols, const float* in, float* out) {
  gather_column<Each>(rows, cols, in, out, blockIdx.x, blockIdx.y);
}

// By column: the reads scatter and the writes are consecutive. That is the better way round, since
// the L1 cache keeps what a read fetched for the block's other warps, while writes go through it.
KLAB_VARIANT(transpose, by_column)(transpose& p, klab::launch& launch) {
  over_matrix(launch, {p.rows, p.cols}, read_columns<1>, p.rows, p.cols, p.in, p.out);
}

// Four elements a thread put four loads in flight. It wins on any matrix that fills the device.
KLAB_VARIANT(transpose, unrolled)(transpose& p, klab::launch& launch) {
  over_matrix(launch, {klab::ceil_div(p.rows, 4), p.cols}, read_columns<4>, p.rows, p.cols, p.in,
              p.out);
}

__global__ void read_diagonals(std::int64_t rows, std::int64_t cols, const float* in, float* out) {
  gather_column<1>(rows, cols, in, out, blockIdx.x, (blockIdx.x + blockIdx.y) % gridDim.y);
}

// by_column, with blocks taken along diagonals. It won on cards where the addresses of a column all
// fell in one memory partition. Current cards hash their addresses, so it has nothing left to fix.
KLAB_VARIANT(transpose, diagonal)(transpose& p, klab::launch& launch) {
  over_matrix(launch, {p.rows, p.cols}, read_diagonals, p.rows, p.cols, p.in, p.out);
}
