// Launches the instance of the wgmma kernel that a plan selects.
#pragma once

#include <common/cluster.cuh>

#include "kernel.cuh"
#include "partial_sums.cuh"
#include "plan.hpp"

namespace hopper {

template <class Tiling>
void multiply_tiles(gemm_bf16& p, klab::launch& launch, const plan& config) {
  constexpr auto kernel = multiply_specialized<Tiling>;
  const auto [a, b] = align_operands(p, launch);
  kernel_arguments arguments{};
  arguments.a_map = make_tensor_map(a, Tiling::height);
  arguments.b_map = make_tensor_map(b, step_depth);
  arguments.c = p.c;
  arguments.m = a.rows;
  arguments.n = b.cols;
  if (p.n % vector_length == 0) {
    arguments.c_map = make_tensor_map({p.c, a.rows, b.cols, b.cols}, warp_rows);
  }

  tile_schedule& schedule = arguments.schedule;
  schedule.row_count = klab::ceil_div(p.m, Tiling::height * config.cluster_size);
  schedule.col_count = klab::ceil_div(p.n, Tiling::width);
  schedule.group_rows = std::min<unsigned>(config.group_rows, schedule.row_count);
  schedule.step_count = klab::ceil_div(p.k, step_depth);
  schedule.part_steps = klab::ceil_div(schedule.step_count, config.part_count);
  const int part_count = klab::ceil_div(schedule.step_count, schedule.part_steps);
  const auto partial_count = p.m * get_partial_stride(b.cols);
  if (part_count > 1) arguments.partial_sums = launch.scratch<float>(part_count * partial_count);

  std::int64_t cluster_count = schedule.count_tiles();
  if (config.is_persistent && part_count == 1) {
    // The fewest clusters that need no further wave, so all have about the same number of tiles.
    const int max_count = std::max(1, launch.sms() / config.cluster_size);
    cluster_count = klab::ceil_div(cluster_count, klab::ceil_div(cluster_count, max_count));
  }
  klab::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   Tiling::shared_bytes),
              "cudaFuncSetAttribute");
  launch_column_clusters(launch,
                         {{cluster_count, config.cluster_size, part_count},
                          Tiling::thread_count,
                          Tiling::shared_bytes},
                         kernel, arguments);
  if (part_count == 1) return;
  launch.with({klab::ceil_div(partial_count / 4, 128), 128}, add_partial_sums, p.m, p.n, part_count,
              reinterpret_cast<const float4*>(arguments.partial_sums), p.c);
}

/// Selects the instance of the kernel for the plan's tile.
template <int Index = 0>
void multiply(gemm_bf16& p, klab::launch& launch, const plan& config) {
  if constexpr (Index + 1 < std::size(tile_shapes)) {
    if (config.shape_index > Index) return multiply<Index + 1>(p, launch, config);
  }
  multiply_tiles<tiling<tile_shapes[Index].rows, tile_shapes[Index].cols>>(p, launch, config);
}

}  // namespace hopper
