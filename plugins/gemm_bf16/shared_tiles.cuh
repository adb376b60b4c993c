// What the WMMA and mma.sync kernels share: four warps compute a 128 × 128 tile of c, 64 × 64
// each, from tiles of a and b in shared memory.
#pragma once

#include "matrix.cuh"

namespace shared_tiles {

constexpr int tile_side = 128;
constexpr int tile_depth = 32;
constexpr int warp_side = 64;
constexpr int thread_count = 4 * warp_size;

/// With 16 bytes of padding in each row, a column of eight vectors has no bank conflict.
struct alignas(32) operand_tiles {
  bfloat16 a[tile_side][tile_depth + vector_length];
  bfloat16 b[tile_depth][tile_side + vector_length];
};

/// Relative to the block's tile.
__device__ inline tile_origin locate_warp_tile() {
  const int warp = threadIdx.x / warp_size;
  return {warp / 2 * warp_side, warp % 2 * warp_side};
}

template <int Rows, int Stride, class Copy>
__device__ void fill_tile(bfloat16 (&tile)[Rows][Stride], const matrix_view& matrix,
                          tile_origin origin, Copy copy) {
  constexpr int row_vectors = Stride / vector_length - 1;
#pragma unroll
  for (int first_row = 0; first_row < Rows; first_row += thread_count / row_vectors) {
    const int row = first_row + threadIdx.x / row_vectors;
    const int col = threadIdx.x % row_vectors * vector_length;
    auto* destination = reinterpret_cast<uint4*>(&tile[row][col]);
    if (matrix.contains(origin.row + row, origin.col + col)) {
      const auto offset = matrix.get_offset(origin.row + row, origin.col + col);
      copy(destination, reinterpret_cast<const uint4*>(matrix.data + offset));
    } else {
      *destination = {};
    }
  }
}

/// Calls `copy(uint4* destination, const uint4* source)` for this thread's share of the tiles at
/// `first_k`, and stores zeros outside the matrices, which come from `align_operands`.
template <class Copy>
__device__ void fill_tiles(operand_tiles& tiles, const operands& matrices, tile_origin origin,
                           int first_k, Copy copy) {
  fill_tile(tiles.a, matrices.a, {origin.row, first_k}, copy);
  fill_tile(tiles.b, matrices.b, {first_k, origin.col}, copy);
}

/// Stores two consecutive sums from an even `col`, as far as they are in c.
__device__ inline void store_pair(bfloat16* c, const operands& matrices, int row, int col,
                                  float left, float right) {
  const int n = matrices.b.cols;
  if (row >= matrices.a.rows || col >= n) return;
  bfloat16* destination = c + std::int64_t{row} * n + col;
  if (n % 2 == 0) {
    *reinterpret_cast<__nv_bfloat162*>(destination) = __floats2bfloat162_rn(left, right);
    return;
  }
  destination[0] = __float2bfloat16(left);
  if (col + 1 < n) destination[1] = __float2bfloat16(right);
}

}  // namespace shared_tiles
