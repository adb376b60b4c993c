// The classic ladder of reductions. In each, a block adds up one tile of the data and writes one
// sum. The kernel then runs again on those sums, until one is left.
#pragma once

#include <common/warp.cuh>

#include "variant.cuh"

/// Runs `kernel` level by level, where each thread of a block takes `each` values.
template <class In>
void in_levels(reduction& p, klab::launch& launch, void (*kernel)(std::int64_t, In*, number*),
               int each = 1, std::int64_t shared_per_thread = 0) {
  const auto threads = launch.shape(p.n).block.count();
  if (threads < 64 || (threads & (threads - 1)) != 0) {
    launch.decline("the tree needs a block that is a power of two, from 64 threads");
  }
  In* values = nullptr;
  if constexpr (std::is_const_v<In>) {
    values = p.in;
  } else {
    values = launch.destroys(p.in);
  }
  std::int64_t count = p.n;
  do {
    const auto blocks = klab::ceil_div(count, threads * each);
    number* sums = blocks == 1 ? p.out.data() : launch.scratch<number>(blocks);
    launch.with({blocks, threads, threads * shared_per_thread}, kernel, count, values, sums);
    values = sums;
    count = blocks;
  } while (count > 1);
}

template <class T>
struct tile {
  T* at;
  int count;

  __device__ void add(int to, int from) const {
    if (from < count) at[to] += at[from];
  }

  /// This thread's share of the tile: loads that do not wait for each other.
  template <int Each>
  __device__ number gather() const {
    number sum = 0;
#pragma unroll
    for (int i = 0; i < Each; ++i) {
      const int from = threadIdx.x + i * blockDim.x;
      sum += from < count ? at[from] : 0;
    }
    return sum;
  }
};

/// This block's part of the data. The last one may be short.
template <class T>
__device__ tile<T> tile_of(T* data, std::int64_t n, int size) {
  const auto first = std::int64_t{blockIdx.x} * size;
  return {data + first, n - first < size ? static_cast<int>(n - first) : size};
}

__global__ void add_neighbours(std::int64_t n, number* data, number* sums) {
  const auto mine = tile_of(data, n, blockDim.x);
  for (int stride = 1; stride < int(blockDim.x); stride *= 2) {
    if (threadIdx.x % (2 * stride) == 0) mine.add(threadIdx.x, threadIdx.x + stride);
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = mine.at[0];
}

// Neighbours pair up, in place in global memory. The threads at work are spread over all warps, so
// every warp runs every step with most of its lanes idle.
REDUCTION_VARIANT(naive)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_neighbours);
}

__global__ void add_neighbours_packed(std::int64_t n, number* data, number* sums) {
  const auto mine = tile_of(data, n, blockDim.x);
  for (int stride = 1; stride < int(blockDim.x); stride *= 2) {
    const int left = 2 * stride * threadIdx.x;
    mine.add(left, left + stride);
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = mine.at[0];
}

// The same pairs, given to the first threads. Whole warps now work or rest, and the % is gone.
REDUCTION_VARIANT(less_divergent)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_neighbours_packed);
}

/// Adds the upper half of the first `size` values onto the lower, again and again. From `WarpFrom`
/// down only the first warp has work, and it waits for itself alone.
template <int WarpFrom>
__device__ void fold(const tile<number>& values, int size) {
  const int thread = threadIdx.x;
  for (int stride = size / 2; stride > WarpFrom; stride /= 2) {
    if (thread < stride) values.add(thread, thread + stride);
    __syncthreads();
  }
  if (thread >= warp_size) return;
#pragma unroll
  for (int stride = WarpFrom; stride > 0; stride /= 2) {
    if (thread < stride) values.add(thread, thread + stride);
    __syncwarp();  // older books use `volatile` here, but lanes have not run in lockstep since
                   // Volta
  }
}

/// `Threads` is the block's size, or 0 where it is not known at compile time.
template <int Each, int WarpFrom = 0, int Threads = 0>
__global__ void add_halves(std::int64_t n, number* data, number* sums) {
  const int threads = Threads > 0 ? Threads : blockDim.x;
  const auto mine = tile_of(data, n, Each * threads);
  if constexpr (Each > 1) {
    if (int(threadIdx.x) < mine.count) mine.at[threadIdx.x] = mine.template gather<Each>();
    __syncthreads();
  }
  fold<WarpFrom>(mine, threads);
  if (threadIdx.x == 0) sums[blockIdx.x] = mine.at[0];
}

// Halves pair up in place of neighbours, so a warp reads consecutive addresses at every step.
REDUCTION_VARIANT(interleaved)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_halves<1>);
}

// Each thread first adds 2, 4 or 8 values by itself. That puts more loads in flight and leaves
// fewer trees to climb. It wins once there are enough blocks left to fill the device.
REDUCTION_VARIANT(unroll2)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_halves<2>, 2);
}
REDUCTION_VARIANT(unroll4)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_halves<4>, 4);
}
REDUCTION_VARIANT(unroll8)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_halves<8>, 8);
}

// The last six steps need only one warp, so the others leave and six barriers go.
REDUCTION_VARIANT(unrolled_warp)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_halves<8, warp_size>, 8);
}

template <int Threads>
auto add_halves_for(std::int64_t threads) {
  if constexpr (Threads > 64) {
    if (threads < Threads) return add_halves_for<Threads / 2>(threads);
  }
  return &add_halves<8, warp_size, Threads>;
}

// With the block's size as a template argument, the compiler unrolls the whole tree. It saves a few
// instructions a step, which matters only where memory is not the limit.
REDUCTION_VARIANT(unrolled_fully)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_halves_for<1024>(launch.shape(p.n).block.count()), 8);
}

__global__ void add_in_shared(std::int64_t n, const number* data, number* sums) {
  extern __shared__ number staged[];
  staged[threadIdx.x] = tile_of(data, n, 8 * blockDim.x).gather<8>();
  __syncthreads();
  fold<warp_size>({staged, int(blockDim.x)}, blockDim.x);
  if (threadIdx.x == 0) sums[blockIdx.x] = staged[0];
}

// The tree moves to shared memory. The input is now only read, so nothing is written back to DRAM.
REDUCTION_VARIANT(shared)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_in_shared, 8, sizeof(number));
}

__global__ void add_by_shuffles(std::int64_t n, const number* data, number* sums) {
  const number sum = block_sum(tile_of(data, n, 8 * blockDim.x).gather<8>());
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// Lanes pass values from register to register, so one barrier is enough for a whole block.
REDUCTION_VARIANT(shuffle)(reduction& p, klab::launch& launch) {
  in_levels(p, launch, add_by_shuffles, 8);
}
