// Asynchronous copies of boxes by the TMA. One thread starts each.
#pragma once

#include "tensor_map.cuh"

namespace hopper {

/// True in one lane. Unlike with a test of the lane's index, the compiler knows that.
__device__ inline bool elect_lane() {
  unsigned is_elected;
  asm volatile(
      "{ .reg .pred elected;\n"
      "elect.sync _|elected, 0xffffffff;\n"
      "selp.u32 %0, 1, 0, elected; }"
      : "=r"(is_elected));
  return is_elected;
}

__device__ inline void prefetch_tensor_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Adds the box's bytes to `barrier` when they have arrived.
__device__ inline void load_box(unsigned destination, const CUtensorMap& map, int row, int col,
                                unsigned barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(destination),
      "l"(&map), "r"(col), "r"(row), "r"(barrier)
      : "memory");
}

/// Like `load_box` in each of the cluster's `block_count` blocks, with one read of the L2 cache.
__device__ inline void multicast_box(unsigned destination, const CUtensorMap& map, int row, int col,
                                     unsigned barrier, int block_count) {
  const auto block_mask = static_cast<unsigned short>((1 << block_count) - 1);
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(destination),
      "l"(&map), "r"(col), "r"(row), "r"(barrier), "h"(block_mask)
      : "memory");
}

/// Makes this thread's writes to shared memory visible to the TMA.
__device__ inline void fence_shared_writes() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void store_box(const CUtensorMap& map, int row, int col, unsigned source) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(col), "r"(row), "r"(source)
      : "memory");
}

/// Waits until all of this thread's stores but the latest `Pending` have read their sources.
template <int Pending>
__device__ void wait_for_store_reads() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

}  // namespace hopper
