#pragma once

#include <algorithm>
#include <common/warp.cuh>

#include "variant.cuh"

// Each launch leaves these at zero for the next, so nothing has to be cleared before it. Launches
// must therefore not overlap.
struct alignas(16) counters {
  unsigned long long sum_and_blocks;
  float sum;
  unsigned blocks;
};
__device__ counters on_device;

/// Adds a block's sum to the total, which the last block to arrive writes out. An int shares one
/// word with the count of blocks, so that takes one trip to the L2.
__device__ inline void hand_in(int sum, counters* so_far, int* out) {
  const auto before =
      atomicAdd(&so_far->sum_and_blocks, static_cast<unsigned long long>(sum) << 32 | 1);
  if (static_cast<unsigned>(before) != gridDim.x - 1) return;
  *out = static_cast<int>((before >> 32) + sum);
  so_far->sum_and_blocks = 0;
}

/// Counts a block in, after its earlier writes and before its later reads. True for the last.
__device__ inline bool arrives_last(counters* so_far) {
#ifdef KLAB_CPU
  return atomicInc(&so_far->blocks, gridDim.x - 1) == gridDim.x - 1;
#else
  unsigned before;  // one such instruction costs less than two fences
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(&so_far->blocks), "r"(gridDim.x - 1)
               : "memory");
  return before == gridDim.x - 1;
#endif
}

__device__ inline void hand_in(float sum, counters* so_far, float* out) {
  atomicAdd(&so_far->sum, sum);
  if (arrives_last(so_far)) *out = atomicExch(&so_far->sum, 0.0F);
}

struct alignas(16) four_numbers {
  number x, y, z, w;
};

/// Small data waits longer for its instructions than for itself, since they too come from memory.
/// So it gets 32-bit indices, and a block for each tile in place of the loop.
template <int Threads, int Loads, class Index>
__global__ void __launch_bounds__(Threads)
    add_in_one_launch(Index n, const number* __restrict__ in, number* out, counters* so_far) {
  const auto* vectors = reinterpret_cast<const four_numbers*>(in);
  Index first = Index(blockIdx.x) * Threads * Loads + threadIdx.x;
  number sum = first < n % 4 ? in[n - 1 - first] : 0;
#ifndef KLAB_CPU
  // Brings the counters into the L2 while the data is on its way.
  if (threadIdx.x == 0) asm volatile("prefetch.global.L2 [%0];" ::"l"(so_far));
#endif
#pragma unroll 1
  do {
    four_numbers held[Loads];
#pragma unroll
    for (int i = 0; i < Loads; ++i) {
      held[i] = first + i * Threads < n / 4 ? vectors[first + i * Threads] : four_numbers{};
    }
#pragma unroll
    for (const auto v : held) sum += (v.x + v.y) + (v.z + v.w);
    first += Index(gridDim.x) * Threads * Loads;
  } while (sizeof(Index) == 8 && first < n / 4);

  sum = block_sum<Threads>(sum);
  if (threadIdx.x > 0) return;
  if (gridDim.x == 1) {
    *out = sum;
  } else {
    hand_in(sum, so_far, out);
  }
}

template <int Threads, int Loads, class Index = unsigned>
void in_one_launch(reduction& p, klab::launch& launch, int most_blocks = INT32_MAX) {
  // A kernel that named the variable would first wait for its address to come from memory.
  auto* so_far = launch.once([] {
    void* address = nullptr;
    klab::check(cudaGetSymbolAddress(&address, on_device));
    return static_cast<counters*>(address);
  });
  const auto blocks = std::min<std::int64_t>(klab::ceil_div(p.n, 4 * Threads * Loads), most_blocks);
  launch.with({blocks, Threads}, add_in_one_launch<Threads, Loads, Index>, p.n, p.in, p.out,
              so_far);
}

// One launch, with 16-byte loads and no more blocks than the device holds at once. On small data
// the saved launch is most of the time; on large data memory is the limit.
REDUCTION_VARIANT(best, klab::own_shape)(reduction& p, klab::launch& launch) {
  if (p.n <= 1 << 10) return in_one_launch<128, 2>(p, launch);
  if (p.n <= 1 << 13) return in_one_launch<512, 4>(p, launch);
  if (p.n <= 1 << 14) return in_one_launch<1024, 4>(p, launch);
  if (p.n <= 1 << 18) return in_one_launch<256, 4>(p, launch);
  if (p.n <= 1 << 21) return in_one_launch<512, 4>(p, launch);
  in_one_launch<512, 4, std::uint64_t>(p, launch, 3 * launch.sms());
}
