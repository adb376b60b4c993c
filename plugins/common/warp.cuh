// Small device functions that several labs share.
#pragma once

#include <cstdint>

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

/// This thread's place in a one-dimensional grid. It is 64 bits wide, since data can outgrow an
/// int.
__device__ inline std::int64_t thread_in_grid() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::int64_t threads_in_grid() { return std::int64_t{gridDim.x} * blockDim.x; }

/// The sum of a warp's values, in every lane; or of each group of `lanes`, a power of two. All 32
/// lanes must call it.
template <class T>
__device__ T warp_sum(T value, int lanes = warp_size) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }
  return value;
}

#if __CUDA_ARCH__ >= 800
__device__ inline int warp_sum(int value) { return __reduce_add_sync(all_lanes, value); }
#endif

/// The sum of a block's values, in its first warp. The block must be made of whole warps, and must
/// pass a barrier before it calls this again. Knowing its `Threads` saves some shuffles.
template <int Threads = 0, class T>
__device__ T block_sum(T value) {
  __shared__ T of_warp[warp_size];
  value = warp_sum(value);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  if (threadIdx.x >= warp_size) return value;
  if constexpr (Threads > 0 && Threads <= 512) {
#pragma unroll
    for (int warp = 1; warp < Threads / warp_size; ++warp) value += of_warp[warp];
    return value;
  } else {
    return warp_sum(threadIdx.x < blockDim.x / warp_size ? of_warp[threadIdx.x] : T{});
  }
}
