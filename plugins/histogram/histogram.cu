#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(histogram);

__global__ void count_in_global(std::int64_t n, const std::uint8_t* in, unsigned* bins) {
  const auto i = thread_in_grid();
  if (i < n) atomicAdd(&bins[in[i]], 1U);
}

// One atomic on global memory for each byte. The whole GPU queues for eight cache lines, and the
// more alike the bytes are, the longer the queue.
KLAB_VARIANT(histogram, naive)(histogram& p, klab::launch& launch) {
  klab::check(cudaMemsetAsync(p.bins, 0, p.bins.bytes()));
  launch.over(p.n, count_in_global, p.n, p.in, p.bins);
}

__global__ void count_in_shared(std::int64_t n, const std::uint8_t* in, unsigned* bins) {
  __shared__ unsigned counts[histogram::bin_count];
  for (int bin = threadIdx.x; bin < histogram::bin_count; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  for (auto i = thread_in_grid(); i < n; i += threads_in_grid()) atomicAdd(&counts[in[i]], 1U);
  __syncthreads();
  for (int bin = threadIdx.x; bin < histogram::bin_count; bin += blockDim.x) {
    atomicAdd(&bins[bin], counts[bin]);
  }
}

// Each block counts in shared memory and adds its totals at the end. It wins when a block sees far
// more bytes than there are bins, so give it `grid: occupancy`.
KLAB_VARIANT(histogram, shared)(histogram& p, klab::launch& launch) {
  klab::check(cudaMemsetAsync(p.bins, 0, p.bins.bytes()));
  launch.over(p.n, count_in_shared, p.n, p.in, p.bins);
}
