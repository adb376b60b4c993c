// Chooses the wgmma kernel's tile, cluster and parts of k, by an estimate of their time.
#pragma once

#include <algorithm>
#include <common/params.hpp>
#include <optional>

#include "../problem.hpp"

namespace hopper {

struct tile_shape {
  int rows, cols;
};

/// Each is an instance of the kernel. Sizes between the powers of two fill the last wave better.
constexpr tile_shape tile_shapes[] = {{128, 256}, {128, 224}, {128, 192}, {128, 160}, {128, 128},
                                      {128, 96},  {128, 64},  {64, 256},  {64, 192},  {64, 160},
                                      {64, 128},  {64, 96},   {64, 64}};

struct plan {
  int shape_index = 0;
  int cluster_size = 1;
  int part_count = 1;  ///< of k; fewer if that many would leave one empty
  int group_rows = 1;  ///< of cluster tiles
  bool is_persistent = false;
};

/// The tuning params. One that is 0 is left to the estimate.
struct plan_params {
  int tile_rows, tile_cols, cluster_size, k_parts, group_rows;
};

inline plan_params get_plan_params(klab::launch& launch) {
  return {get_bounded_param(launch, "tile_rows", 0, 0, 128),
          get_bounded_param(launch, "tile_cols", 0, 0, 256),
          get_bounded_param(launch, "cluster_size", 0, 0, 2),
          get_bounded_param(launch, "k_parts", 0, 0, 1024),
          get_bounded_param(launch, "group_rows", 0, 0, 1024)};
}

inline std::int64_t count_blocks(const gemm_bf16& p, tile_shape shape, int cluster_size) {
  return klab::ceil_div(p.m, shape.rows * cluster_size) * cluster_size *
         klab::ceil_div(p.n, shape.cols);
}

/// A step takes the longer of its multiplications and its reads of the L2 cache. The constants
/// follow from an H100's nominal rates, and are not fitted to measurements.
inline double estimate_ns(const gemm_bf16& p, const plan& candidate, int sm_count) {
  const tile_shape shape = tile_shapes[candidate.shape_index];
  const double area = shape.rows * shape.cols;
  const double loaded = shape.rows + klab::ceil_div(shape.cols, 64) * 64.0 / candidate.cluster_size;
  const double step_ns = std::max(area / 52, 1.5 * loaded);
  const auto step_count = klab::ceil_div(p.k, 64 * candidate.part_count);
  const auto block_count = count_blocks(p, shape, candidate.cluster_size) * candidate.part_count;
  double ns = klab::ceil_div(block_count, sm_count) * (step_count * step_ns + 250) + area / 20;
  if (candidate.cluster_size > 1) ns += 500;
  if (candidate.part_count > 1) ns += 2500 + double(candidate.part_count) * p.c.count() / 300;
  return ns;
}

inline plan choose_plan(const gemm_bf16& p, const plan_params& params, int sm_count) {
  const auto allows = [](int param, int value) { return param == 0 || param == value; };
  std::optional<plan> best;
  for (int index = 0; index < int(std::size(tile_shapes)); ++index) {
    const tile_shape shape = tile_shapes[index];
    if (!allows(params.tile_rows, shape.rows) || !allows(params.tile_cols, shape.cols)) continue;
    for (const int cluster_size : {1, 2}) {
      // Each block of a cluster must have 64 columns of b to load.
      if (!allows(params.cluster_size, cluster_size)) continue;
      if (cluster_size > klab::ceil_div(shape.cols, 64)) continue;
      // Parts of k only fill a single wave.
      const auto fitting_parts = sm_count / count_blocks(p, shape, cluster_size);
      const int max_parts = params.k_parts ? params.k_parts : std::max<int>(1, fitting_parts);
      for (int part_count = std::max(1, params.k_parts); part_count <= max_parts; ++part_count) {
        const int group_rows = params.group_rows ? params.group_rows : 16 / cluster_size;
        const plan candidate{index, cluster_size, part_count, group_rows, true};
        if (!best || estimate_ns(p, candidate, sm_count) < estimate_ns(p, *best, sm_count)) {
          best = candidate;
        }
      }
    }
  }
  if (best) return *best;
  const auto reason = "no kernel has tile_rows=" + std::to_string(params.tile_rows) +
                      ", tile_cols=" + std::to_string(params.tile_cols) +
                      " and cluster_size=" + std::to_string(params.cluster_size);
  klab::launch::decline(reason.c_str());
}

}  // namespace hopper
