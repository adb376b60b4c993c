// A row-major operand, and a padded copy of one whose rows are not aligned to 16 bytes.
#pragma once

#include <common/warp.cuh>

#include "problem.hpp"

using bfloat16 = __nv_bfloat16;

/// The elements in a 16-byte access.
constexpr int vector_length = sizeof(uint4) / sizeof(bfloat16);

struct matrix_view {
  const bfloat16* data;
  int rows, cols;
  int stride;  ///< in elements

  __host__ __device__ std::int64_t get_offset(int row, int col) const {
    return std::int64_t{row} * stride + col;
  }
  __device__ bool contains(int row, int col) const { return row < rows && col < cols; }

  /// Zero outside the matrix.
  __device__ bfloat16 load_element(int row, int col) const {
    return contains(row, col) ? data[get_offset(row, col)] : __ushort_as_bfloat16(0);
  }
};

struct operands {
  matrix_view a, b;
};

inline operands get_operands(const gemm_bf16& p) {
  return {{p.a, int(p.m), int(p.k), int(p.k)}, {p.b, int(p.k), int(p.n), int(p.n)}};
}

struct padded_copy {
  matrix_view source;
  uint4* destination;
  int row_vectors;
  std::int64_t vector_count;
};

/// A thread for each 16 bytes of the two destinations.
__global__ void pad_rows(padded_copy first, padded_copy second) {
  auto index = thread_in_grid();
  const padded_copy copy = index < first.vector_count ? first : second;
  if (index >= first.vector_count) index -= first.vector_count;
  if (index >= copy.vector_count) return;
  const int row = int(index / copy.row_vectors);
  const int col = int(index - std::int64_t{row} * copy.row_vectors) * vector_length;
  const auto load_pair = [&](int offset) {
    return __bfloat16_as_ushort(copy.source.load_element(row, col + offset)) |
           unsigned{__bfloat16_as_ushort(copy.source.load_element(row, col + offset + 1))} << 16;
  };
  copy.destination[index] = {load_pair(0), load_pair(2), load_pair(4), load_pair(6)};
}

/// Operands whose strides are multiples of `vector_length`, with zeros after each row's end. Any
/// copy that this takes is timed.
inline operands align_operands(const gemm_bf16& p, klab::launch& launch) {
  const auto redirect_to_copy = [&](matrix_view& matrix) -> padded_copy {
    if (matrix.stride % vector_length == 0) return {};
    // Long rows are aligned to cache lines too.
    const int multiple = matrix.cols < 512 ? vector_length : 8 * vector_length;
    const matrix_view source = matrix;
    matrix.stride = int(klab::ceil_div(matrix.cols, multiple)) * multiple;
    const auto element_count = matrix.get_offset(matrix.rows, 0);
    auto* destination = launch.scratch<bfloat16>(element_count);
    matrix.data = destination;
    return {source, reinterpret_cast<uint4*>(destination), matrix.stride / vector_length,
            element_count / vector_length};
  };
  operands aligned = get_operands(p);
  const padded_copy a_copy = redirect_to_copy(aligned.a);
  const padded_copy b_copy = redirect_to_copy(aligned.b);
  if (const auto vector_count = a_copy.vector_count + b_copy.vector_count) {
    launch.with({klab::ceil_div(vector_count, 256), 256}, pad_rows, a_copy, b_copy);
  }
  return aligned;
}

/// The first row and column of a tile of c.
struct tile_origin {
  int row, col;
};

/// One block for each square tile of c, in row-major order.
inline std::int64_t count_square_tiles(const gemm_bf16& p, int side) {
  return klab::ceil_div(p.m, side) * klab::ceil_div(p.n, side);
}

__device__ inline tile_origin locate_square_tile(int n, int side) {
  const unsigned row_tiles = (n + side - 1) / side;
  return {int(blockIdx.x / row_tiles) * side, int(blockIdx.x % row_tiles) * side};
}
