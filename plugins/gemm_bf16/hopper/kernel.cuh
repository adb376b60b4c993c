// The warp-specialized product: one thread keeps the TMA loading, and the consumer warpgroups do
// little but issue wgmma.
#pragma once

#include "../instruction_set.cuh"
#include "tiling.cuh"

#ifdef GEMM_HAS_WGMMA
#include "epilogue.cuh"
#include "pipeline.cuh"
#include "wgmma.cuh"
#endif

namespace hopper {

#ifdef GEMM_HAS_WGMMA

/// Each block of a cluster loads its own a, and some of the boxes of b for all.
template <class Tiling>
__device__ void load_stage(const kernel_arguments& arguments, const pipeline<Tiling>& position,
                           tile_origin origin, int first_k) {
  const unsigned barrier = position.get_full_barrier();
  arrive_expecting_bytes(barrier, Tiling::stage_bytes);
  load_box(position.get_stage(), arguments.a_map, origin.row, first_k, barrier);
#pragma unroll 1
  for (int box = blockIdx.y; box < Tiling::box_count; box += gridDim.y) {
    const unsigned destination = position.get_stage() + Tiling::a_bytes + box * b_box_bytes;
    const int col = origin.col + box * box_cols;
    if (gridDim.y == 1) {
      load_box(destination, arguments.b_map, first_k, col, barrier);
    } else {
      multicast_box(destination, arguments.b_map, first_k, col, barrier, gridDim.y);
    }
  }
}

template <class Tiling>
__device__ void produce_tiles(const kernel_arguments& arguments, pipeline<Tiling> position) {
  const tile_schedule& schedule = arguments.schedule;
  const int first_step = schedule.get_first_step();
  const int end_step = first_step + schedule.count_block_steps();
  for (unsigned tile = blockIdx.x; tile < schedule.count_tiles(); tile += gridDim.x) {
    const tile_origin origin = schedule.locate_tile<Tiling>(tile);
#pragma unroll 1
    for (int step = first_step; step < end_step; ++step, position.advance()) {
      position.wait_until_empty();
      load_stage(arguments, position, origin, step * step_depth);
    }
  }
  // The block must not exit while other blocks still arrive at its barriers.
#pragma unroll 1
  for (int i = 0; i < Tiling::stage_count; ++i, position.advance()) position.wait_until_empty();
}

template <class Tiling>
__device__ void start_step(float (&sums)[Tiling::width / 2], unsigned stage, int first_row,
                           bool accumulate) {
  const auto a = make_descriptor(stage + first_row * box_row_bytes);
  const auto b = make_descriptor(stage + Tiling::a_bytes, b_box_bytes);
  begin_wgmma_group();
#pragma unroll
  for (int k = 0; k < step_depth; k += wgmma_depth) {  // a descriptor counts in 16 bytes
    start_wgmma(sums, a + k * sizeof(bfloat16) / 16, b + k * box_row_bytes / 16,
                accumulate || k > 0);
  }
  commit_wgmma_group();
}

/// `warp` counts the consumer warps.
template <class Tiling>
__device__ void consume_tiles(const kernel_arguments& arguments, pipeline<Tiling> position,
                              int warp) {
  const tile_schedule& schedule = arguments.schedule;
  const int step_count = schedule.count_block_steps();
  const unsigned c_buffers = position.stages + Tiling::stage_count * Tiling::stage_bytes;
  tile_writer<Tiling> writer(arguments, c_buffers + warp * c_buffer_count * c_box_bytes);
  float sums[Tiling::width / 2];

  for (unsigned tile = blockIdx.x; tile < schedule.count_tiles(); tile += gridDim.x) {
    pipeline<Tiling> previous = position;
    tile_origin origin{};
#pragma unroll 1
    for (int step = 0; step < step_count; ++step) {
      position.wait_until_full();
      start_step<Tiling>(sums, position.get_stage(), warp / warpgroup_warps * warpgroup_rows,
                         step > 0);
      wait_for_wgmma_groups<1>();
      if (step > 0) previous.release_stage();
      if (writer.has_boxes()) writer.store_next_box();
      if (step == 0) origin = schedule.locate_tile<Tiling>(tile);  // wgmma hides its divisions
      previous = position;
      position.advance();
    }
    writer.store_remaining_boxes();
    origin.row += warp * warp_rows;
    wait_for_sums(sums);
    previous.release_stage();
    if (gridDim.z > 1) return store_partial_sums(arguments, sums, origin);  // the only tile
    writer.hold_tile(sums, origin);
  }
  writer.store_remaining_boxes();
  wait_for_store_reads<0>();
}

#endif

template <class Tiling>
__global__ void __launch_bounds__(Tiling::thread_count, 1)
    multiply_specialized([[maybe_unused]] const __grid_constant__ kernel_arguments arguments) {
#ifdef GEMM_HAS_WGMMA
  extern __shared__ char buffers[];
  __shared__ std::uint64_t barriers[pipeline<Tiling>::barrier_count];
  const unsigned first_byte = __cvta_generic_to_shared(buffers);
  const pipeline<Tiling> start{(first_byte + swizzle_bytes - 1) / swizzle_bytes * swizzle_bytes,
                               unsigned(__cvta_generic_to_shared(barriers))};
  // The shuffle tells the compiler that all lanes have the same value.
  const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);

  if (threadIdx.x == 0) {
    prefetch_tensor_map(arguments.a_map);
    prefetch_tensor_map(arguments.b_map);
    start.init_barriers();
  }
  __syncthreads();
  if (gridDim.y > 1) {
    __cluster_barrier_arrive_relaxed();
    __cluster_barrier_wait();
  }

  // Three warpgroups start with 168 registers a thread, which is too few for the consumers.
  constexpr bool moves_registers = Tiling::consumer_count == 2;
  if (warp < warpgroup_warps) {
    if constexpr (moves_registers) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (warp == 0 && elect_lane()) produce_tiles(arguments, start);
  } else {
    if constexpr (moves_registers) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    consume_tiles(arguments, start, warp - warpgroup_warps);
  }
#endif
}

}  // namespace hopper
