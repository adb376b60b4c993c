// Writes a warp's 16 rows of a tile.
#pragma once

#include <cstring>

#include "partial_sums.cuh"
#include "tiling.cuh"
#include "tma.cuh"

namespace hopper {

/// Holds a finished tile in registers as bfloat16, and stores it one box at a time while the tensor
/// cores work on the next tile.
template <class Tiling>
class tile_writer {
 public:
  __device__ tile_writer(const kernel_arguments& arguments, unsigned buffers)
      : arguments_(arguments), buffers_(buffers) {}

  /// The previous tile must have been stored.
  __device__ void hold_tile(const float (&sums)[Tiling::width / 2], tile_origin origin) {
#pragma unroll
    for (int i = 0; i < Tiling::width / 4; ++i) {
      const __nv_bfloat162 pair = __floats2bfloat162_rn(sums[2 * i], sums[2 * i + 1]);
      memcpy(&pairs_[i], &pair, sizeof pair);
    }
    origin_ = origin;
    next_box_ = 0;
  }

  __device__ bool has_boxes() const { return next_box_ < Tiling::box_count; }

  __device__ void store_next_box() {
    const unsigned buffer = buffers_ + stored_count_++ % c_buffer_count * c_box_bytes;
    wait_for_store_reads<c_buffer_count - 1>();
    __syncwarp();
    stage_next_box(buffer);
    const int col = origin_.col + get_box_col(next_box_++);
    fence_shared_writes();
    __syncwarp();
    if (arguments_.n % vector_length != 0) {
      store_elements(buffer, col);
    } else if (threadIdx.x % warp_size == 0) {
      store_box(arguments_.c_map, origin_.row, col, buffer);
    }
  }

  __device__ void store_remaining_boxes() {
#pragma unroll 1
    while (has_boxes()) store_next_box();
  }

 private:
  /// Where the width is not a multiple of a box's, the last two boxes overlap.
  __device__ static int get_box_col(int box) {
    return min(box * box_cols, Tiling::width - box_cols);
  }

  __device__ static unsigned get_swizzled_offset(unsigned row, unsigned col) {
    return row * box_row_bytes + (col ^ row % 8 * vector_length) * unsigned{sizeof(bfloat16)};
  }

  /// Each stmatrix writes 16 × 16 elements; a lane gives the address of eight. The recursion makes
  /// the indices constant, which keeps `pairs_` in registers.
  template <int Box = 0>
  __device__ void stage_next_box(unsigned buffer) const {
    if constexpr (Box + 1 < Tiling::box_count) {
      if (next_box_ > Box) return stage_next_box<Box + 1>(buffer);
    }
    const unsigned lane = threadIdx.x % warp_size;
#pragma unroll
    for (int col = 0; col < box_cols; col += 16) {
      const unsigned* pairs = &pairs_[(get_box_col(Box) + col) / 4];
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       buffer + get_swizzled_offset(lane % 16, col + lane / 16 * vector_length)),
                   "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                   : "memory");
    }
  }

  /// For rows of c that are not aligned to 16 bytes, which the TMA cannot address.
  __device__ void store_elements(unsigned buffer, int first_col) const {
    const auto* staged = static_cast<const char*>(__cvta_shared_to_generic(buffer));
    const int row_count = min(warp_rows, arguments_.m - origin_.row);
    const int col_count = min(box_cols, arguments_.n - first_col);
#pragma unroll 1
    for (int col = threadIdx.x % warp_size; col < col_count; col += warp_size) {
      bfloat16* destination =
          arguments_.c + std::int64_t{origin_.row} * arguments_.n + first_col + col;
#pragma unroll 4
      for (int row = 0; row < row_count; ++row, destination += arguments_.n) {
        *destination = *reinterpret_cast<const bfloat16*>(staged + get_swizzled_offset(row, col));
      }
    }
  }

  const kernel_arguments& arguments_;
  unsigned buffers_;
  unsigned pairs_[Tiling::width / 4];
  tile_origin origin_;
  int next_box_ = Tiling::box_count;
  unsigned stored_count_ = 0;
};

/// Stores the sums over this block's part of k, for `add_partial_sums`.
template <int Count>
__device__ void store_partial_sums(const kernel_arguments& arguments, const float (&sums)[Count],
                                   tile_origin origin) {
  const int lane = threadIdx.x % warp_size;
  const int first_col = origin.col + lane % 4 * 2;
  const int stride = get_partial_stride(arguments.n);
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int row = origin.row + lane / 4 + 8 * half;
    if (row >= arguments.m) continue;
    float* destination = arguments.partial_sums +
                         (std::int64_t{blockIdx.z} * arguments.m + row) * stride + first_col;
#pragma unroll
    for (int i = 0; i < Count / 4; ++i) {
      if (first_col + 8 * i >= stride) continue;
      *reinterpret_cast<float2*>(destination + 8 * i) = {sums[4 * i + 2 * half],
                                                         sums[4 * i + 2 * half + 1]};
    }
  }
}

}  // namespace hopper
