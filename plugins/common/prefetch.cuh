#pragma once

/// Has the L2 fetch data that another block will want soon. The place and the length must be
/// multiples of 16. GPUs before compute capability 9.0 lack the instruction.
__device__ inline void fetch_into_l2([[maybe_unused]] const void* from,
                                     [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900 && !defined(KLAB_CPU)
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
#endif
}
