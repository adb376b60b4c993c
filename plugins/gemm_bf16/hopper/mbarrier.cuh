// Barriers in shared memory, which count the arrivals of threads and the bytes of TMA loads. Here
// and in tma.cuh, an `unsigned` address is one in the shared state space.
#pragma once

namespace hopper {

constexpr int barrier_bytes = 8;

__device__ inline void init_barrier(unsigned barrier, int arrival_count) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrival_count));
}

/// Makes initialized barriers visible to the TMA and, after a cluster barrier, to other blocks.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

/// Arrives, and makes the current phase also wait for loads of `byte_count` bytes.
__device__ inline void arrive_expecting_bytes(unsigned barrier, int byte_count) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
               "r"(byte_count)
               : "memory");
}

/// Arrives at the barrier that the cluster's block `rank` has at this address.
__device__ inline void arrive_in_block(unsigned barrier, int rank) {
  asm volatile(
      "{ .reg .b32 remote;\n"
      "mapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(rank)
      : "memory");
}

/// Waits until the phase of this parity is complete. On a new barrier, that of parity 1 is.
/// A deadlock traps after about 4 s. The loop is in PTX because nvcc would merge all `__trap`
/// calls, and code that both roles share limits the consumers to the registers that they started
/// with.
__device__ inline void wait_for_phase(unsigned barrier, unsigned parity) {
  constexpr long long timeout_cycles = 1LL << 33;
  asm volatile(
      "{ .reg .pred is_complete, is_late; .reg .s64 deadline, now;\n"
      "  mbarrier.try_wait.parity.shared::cta.b64 is_complete, [%0], %1;\n"
      "  @is_complete bra done;\n"
      "  mov.u64 now, %%clock64;\n"
      "  add.s64 deadline, now, %2;\n"
      "retry:\n"
      "  mbarrier.try_wait.parity.shared::cta.b64 is_complete, [%0], %1;\n"
      "  @is_complete bra done;\n"
      "  mov.u64 now, %%clock64;\n"
      "  setp.gt.s64 is_late, now, deadline;\n"
      "  @is_late trap;\n"
      "  bra retry;\n"
      "done: }" ::"r"(barrier),
      "r"(parity), "n"(timeout_cycles)
      : "memory");
}

}  // namespace hopper
