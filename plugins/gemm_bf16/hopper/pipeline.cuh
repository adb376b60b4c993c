// A ring of stages in shared memory. The producer fills a stage once its `empty` barrier completes,
// and the consumers read it once its `full` barrier does.
#pragma once

#include "mbarrier.cuh"
#include "tiling.cuh"

namespace hopper {

/// One thread's position in the ring.
template <class Tiling>
struct pipeline {
  static constexpr int barrier_count = 2 * Tiling::stage_count;

  unsigned stages, barriers;
  unsigned index = 0;
  unsigned parity = 0;

  __device__ unsigned get_stage() const { return stages + index * Tiling::stage_bytes; }
  __device__ unsigned get_full_barrier() const { return barriers + 2 * index * barrier_bytes; }
  __device__ unsigned get_empty_barrier() const { return get_full_barrier() + barrier_bytes; }

  __device__ void advance() {
    if (++index < Tiling::stage_count) return;
    index = 0;
    parity ^= 1;
  }

  /// A multicast writes to all blocks of the cluster, so each waits for the consumers of all.
  __device__ void init_barriers() const {
    for (pipeline position = *this; position.parity == 0; position.advance()) {
      init_barrier(position.get_full_barrier(), 1);
      init_barrier(position.get_empty_barrier(), Tiling::height / warp_rows * gridDim.y);
    }
    publish_barriers();
  }

  __device__ void wait_until_full() const { wait_for_phase(get_full_barrier(), parity); }
  __device__ void wait_until_empty() const { wait_for_phase(get_empty_barrier(), parity ^ 1); }

  /// Every lane of each consumer warp calls this.
  __device__ void release_stage() const {
    const unsigned lane = threadIdx.x % warp_size;
    if (lane < gridDim.y) arrive_in_block(get_empty_barrier(), lane);
  }
};

}  // namespace hopper
