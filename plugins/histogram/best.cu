#include <algorithm>
#include <common/warp.cuh>

#include "problem.hpp"

template <int Threads, int Loads>
__global__ void __launch_bounds__(Threads)
    count_by_lane(std::int64_t n, const std::uint8_t* __restrict__ in, unsigned* bins) {
  // Each lane has a column of counters that lies in one bank, so no input can cause a conflict.
  __shared__ unsigned counts[histogram::bin_count][warp_size];
  const int lane = threadIdx.x % warp_size;
  const auto* vectors = reinterpret_cast<const uint4*>(in);
  const std::int64_t whole = n / sizeof(uint4);

  for (int bin = threadIdx.x / warp_size; bin < histogram::bin_count; bin += Threads / warp_size) {
    counts[bin][lane] = 0;
  }
  __syncthreads();

  const auto count_vector = [&](uint4 vector) {
    const unsigned words[] = {vector.x, vector.y, vector.z, vector.w};
#pragma unroll
    for (int i = 0; i < 16; ++i) atomicAdd(&counts[words[i / 4] >> i % 4 * 8 & 0xff][lane], 1U);
  };
  const auto stride = threads_in_grid();
  auto i = thread_in_grid();
  for (; i + (Loads - 1) * stride < whole; i += Loads * stride) {
    uint4 held[Loads];
#pragma unroll
    for (int j = 0; j < Loads; ++j) held[j] = vectors[i + j * stride];
#pragma unroll
    for (int j = 0; j < Loads; ++j) count_vector(held[j]);
  }
  for (; i < whole; i += stride) count_vector(vectors[i]);
  const std::int64_t rest = whole * sizeof(uint4) + thread_in_grid();
  if (rest < n) atomicAdd(&counts[in[rest]][lane], 1U);
  __syncthreads();

  // Each thread starts its row at a different column, which again keeps the banks apart.
  if (threadIdx.x >= histogram::bin_count) return;
  unsigned total = 0;
#pragma unroll
  for (int j = 0; j < warp_size; ++j) total += counts[threadIdx.x][lane ^ j];
  if (gridDim.x == 1) {
    bins[threadIdx.x] = total;
  } else if (total > 0) {
    atomicAdd(&bins[threadIdx.x], total);
  }
}

template <int Threads, int Loads>
void by_lane(histogram& p, klab::launch& launch) {
  const auto blocks =
      std::min<std::int64_t>(klab::ceil_div(p.n, Threads * sizeof(uint4)), launch.sms());
  if (blocks > 1) klab::check(cudaMemsetAsync(p.bins, 0, p.bins.bytes()));
  launch.with({blocks, Threads}, count_by_lane<Threads, Loads>, p.n, p.in, p.bins);
}

// Sixteen bytes a load, and 32 copies of the histogram in each block, so that a warp's 32 atomics
// always take one turn. Its speed does not depend on the data.
KLAB_VARIANT(histogram, best, klab::own_shape)(histogram& p, klab::launch& launch) {
  if (p.n <= 1 << 20) return by_lane<512, 2>(p, launch);
  by_lane<1024, 4>(p, launch);
}
