// How the wgmma kernel divides c, k and shared memory.
#pragma once

#include <algorithm>

#include "tensor_map.cuh"

namespace hopper {

constexpr int warpgroup_warps = 4;
constexpr int warpgroup_size = warpgroup_warps * warp_size;
/// The rows of c that a warp and a warpgroup compute.
constexpr int warp_rows = 16;
constexpr int warpgroup_rows = warpgroup_warps * warp_rows;
/// The elements of k in a step, whose operands fill one stage of the pipeline.
constexpr int step_depth = box_cols;
constexpr int b_box_bytes = step_depth * box_row_bytes;
constexpr int c_box_bytes = warp_rows * box_row_bytes;
/// Each warp's buffers for boxes of c.
constexpr int c_buffer_count = 2;

/// A block computes tiles of Height × Width. It has one producer warpgroup, which loads, and a
/// consumer warpgroup for every 64 rows.
template <int Height, int Width>
struct tiling {
  static constexpr int height = Height;
  static constexpr int width = Width;
  static constexpr int consumer_count = Height / warpgroup_rows;
  static constexpr int thread_count = (1 + consumer_count) * warpgroup_size;
  static constexpr int box_count = klab::ceil_div(Width, box_cols);

  // Shared memory has the stages, each with a and then b, and after them the buffers for c.
  static constexpr int a_bytes = Height * box_row_bytes;
  static constexpr int stage_bytes = a_bytes + box_count * b_box_bytes;
  static constexpr int c_bytes = Height / warp_rows * c_buffer_count * c_box_bytes;
  static constexpr int stage_count = std::min(8, ((224 << 10) - c_bytes) / stage_bytes);
  static constexpr int shared_bytes = stage_count * stage_bytes + c_bytes + swizzle_bytes;
};

/// The grid's x is the cluster, y the rank in it, and z the part of k. A cluster computes a column
/// of tiles, which share their b, and takes every gridDim.x-th such cluster tile.
struct tile_schedule {
  unsigned row_count, col_count;  ///< of cluster tiles
  unsigned group_rows;
  int step_count, part_steps;

  __host__ __device__ unsigned count_tiles() const { return row_count * col_count; }

  /// Tiles are numbered down the columns of a group of rows, so those of a wave cover about a
  /// square, and share most of their operands in the L2 cache. Every other group runs from right
  /// to left, and starts with the columns of b that are still there.
  template <class Tiling>
  __device__ tile_origin locate_tile(unsigned index) const {
    const unsigned group = index / (group_rows * col_count);
    const unsigned index_in_group = index % (group_rows * col_count);
    const unsigned rows = min(group_rows, row_count - group * group_rows);
    const unsigned row = group * group_rows + index_in_group % rows;
    const unsigned col = index_in_group / rows;
    return {int((row * gridDim.y + blockIdx.y) * Tiling::height),
            int((group % 2 ? col_count - 1 - col : col) * Tiling::width)};
  }

  __device__ int get_first_step() const { return blockIdx.z * part_steps; }
  __device__ int count_block_steps() const {
    return min(part_steps, step_count - get_first_step());
  }
};

struct kernel_arguments {
  CUtensorMap a_map, b_map;
  CUtensorMap c_map;  ///< unset unless n is a multiple of `vector_length`
  bfloat16* c;
  float* partial_sums;  ///< an m × n matrix for each part of k, if there are several
  int m, n;
  tile_schedule schedule;
};

}  // namespace hopper
