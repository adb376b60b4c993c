// Copies from global to shared memory that pass no register and that a thread need not wait for.
// Before compute capability 8.0, and on the CPU, they are plain copies.
#pragma once

#if __CUDA_ARCH__ >= 800 && !defined(KLAB_CPU)

/// Starts to copy 4 or 16 bytes.
template <class T>
__device__ void start_copy(T* to, const T* from) {
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared), "l"(from));
  }
}

/// Makes a batch of the copies that this thread has started since the last one.
__device__ inline void end_batch() { asm volatile("cp.async.commit_group;"); }

/// Waits for all of this thread's batches but the latest `Unfinished`.
template <int Unfinished>
__device__ void await_batches() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Unfinished) : "memory");
}

#else

template <class T>
__device__ void start_copy(T* to, const T* from) {
  *to = *from;
}
__device__ inline void end_batch() {}
template <int Unfinished>
__device__ void await_batches() {}

#endif
