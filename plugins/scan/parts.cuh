// The three levels of a scan: within a warp, within a block, and from block to block.
#pragma once

#include <common/warp.cuh>
#include <klab/plugin.hpp>

/// The sum of this lane's value and those before it.
__device__ inline int warp_scan(int value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = __shfl_up_sync(all_lanes, value, distance);
    if (int(threadIdx.x % warp_size) >= distance) value += earlier;
  }
  return value;
}

struct block_sums {
  int before;  ///< of the warps before this one
  int total;
};

/// Takes each warp's total from its last lane.
__device__ inline block_sums across_warps(int warp_total) {
  __shared__ int totals[warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  if (lane == warp_size - 1) totals[warp] = warp_total;
  __syncthreads();
  const int total = lane < blockDim.x / warp_size ? totals[lane] : 0;
  return {warp_sum(lane < warp ? total : 0), warp_sum(total)};
}

/// How tiles tell later ones their sums (Merrill and Garland's decoupled look-back). A tile posts
/// its own sum at once, and the running total when it knows it. Each post is one 64-bit word, state
/// and sum together, so it needs no fence.
class tile_chain {
  using word = unsigned long long;
  enum state : word { unknown, own_sum, running_total };

 public:
  tile_chain(klab::launch& launch, std::int64_t tiles) : words_(launch.scratch<word>(tiles + 1)) {
    if (tiles > 1) klab::check(cudaMemsetAsync(words_, 0, (tiles + 1) * sizeof(word)));
  }

  /// Tiles go by ticket and not by blockIdx, so a block only ever waits for one that has started.
  __device__ int take_tile() const {
    __shared__ int ticket;
    if (gridDim.x == 1) return 0;
    if (threadIdx.x == 0) ticket = static_cast<int>(atomicAdd(words_, 1));
    __syncthreads();
    return ticket;
  }

  /// The sum of all earlier tiles. The whole block calls it, and the first warp does the work.
  __device__ int sum_before(int tile, int tile_sum) const {
    __shared__ int found;
    if (threadIdx.x < warp_size) {
      if (threadIdx.x == 0) post(tile, own_sum, tile_sum);
      const int before = look_back(tile);
      if (threadIdx.x == 0) {
        post(tile, running_total, before + tile_sum);
        found = before;
      }
    }
    __syncthreads();
    return found;
  }

 private:
  __device__ void post(int tile, state known, int sum) const {
    static_cast<volatile word*>(words_)[tile + 1] = known << 32 | static_cast<unsigned>(sum);
  }

  __device__ word read(int tile) const {
    return tile < 0 ? running_total << 32 : static_cast<volatile word*>(words_)[tile + 1];
  }

  /// Each lane reads one earlier tile, nearest first. The nearest running total ends the search.
  __device__ int look_back(int tile) const {
    int sum = 0;
    for (int mine = tile - 1 - int(threadIdx.x);; mine -= warp_size) {
      word seen = read(mine);
      while (__any_sync(all_lanes, seen >> 32 == unknown)) seen = read(mine);
      const unsigned totals = __ballot_sync(all_lanes, seen >> 32 == running_total);
      if (totals == 0 || int(threadIdx.x) < __ffs(totals)) sum += static_cast<int>(seen);
      if (totals != 0) return warp_sum(sum);
    }
  }

  word* words_;  ///< the next ticket, then a post for each tile
};
