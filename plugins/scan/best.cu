#include <common/prefetch.cuh>

#include "parts.cuh"
#include "problem.hpp"

/// Four elements from `at` on, of which `left` exist.
__device__ inline int4 load_four(const int* at, std::int64_t left) {
  if (left >= 4) return *reinterpret_cast<const int4*>(at);
  return make_int4(left > 0 ? at[0] : 0, left > 1 ? at[1] : 0, left > 2 ? at[2] : 0, 0);
}

__device__ inline void store_four(int* at, std::int64_t left, int4 values) {
  if (left >= 4) {
    __stcs(reinterpret_cast<int4*>(at), values);
  } else {
    if (left > 0) at[0] = values.x;
    if (left > 1) at[1] = values.y;
    if (left > 2) at[2] = values.z;
  }
}

/// Keeps the memory busy while blocks wait for each other.
template <int Length>
__device__ void fetch_ahead(std::int64_t n, const int* in, int tile) {
  constexpr int distance = (14 << 20) / sizeof(int);
  const auto at = std::int64_t{tile} * Length + distance;
  if (threadIdx.x == 0 && at + Length <= n) fetch_into_l2(in + at, Length * sizeof(int));
}

/// A warp takes `Rows` rows of 128 consecutive elements, four to a lane, and keeps them in
/// registers.
template <int Threads, int Rows, int BlocksPerSm>
__global__ void __launch_bounds__(Threads, BlocksPerSm)
    scan_vectors(std::int64_t n, const int* __restrict__ in, int* __restrict__ out,
                 tile_chain chain) {
  constexpr int row_length = 4 * warp_size;
  const int tile = chain.take_tile();
  const auto warp = std::int64_t{tile} * (Threads / warp_size) + threadIdx.x / warp_size;
  const auto first = warp * Rows * row_length + threadIdx.x % warp_size * 4;
  const bool is_whole = tile + 1 < int(gridDim.x);

  int4 held[Rows];
  if (is_whole) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) held[row] = load_four(in + first + row * row_length, 4);
  } else {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      held[row] = load_four(in + first + row * row_length, n - first - row * row_length);
    }
  }

  // Later tiles are waiting for this one's sum, so that comes before the scan itself.
  int mine = 0;
#pragma unroll
  for (const int4 v : held) mine += v.x + v.y + v.z + v.w;
  const auto sums = across_warps(warp_sum(mine));
  fetch_ahead<Threads * Rows * 4>(n, in, tile);
  int before = chain.sum_before(tile, sums.total) + sums.before;

#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    const int4 v = held[row];
    const int last = before + warp_scan(v.x + v.y + v.z + v.w);
    const int4 running = make_int4(last - v.w - v.z - v.y, last - v.w - v.z, last - v.w, last);
    store_four(out + first + row * row_length, is_whole ? 4 : n - first - row * row_length,
               running);
    before = __shfl_sync(all_lanes, last, warp_size - 1);
  }
}

template <int Threads, int Rows, int BlocksPerSm>
void in_vectors(scan& p, klab::launch& launch) {
  const auto tiles = klab::ceil_div(p.n, Threads * Rows * 4);
  launch.with({tiles, Threads}, scan_vectors<Threads, Rows, BlocksPerSm>, p.n, p.in, p.out,
              tile_chain(launch, tiles));
}

// A single pass with 16-byte accesses. Large data gets large tiles, so that blocks seldom wait
// for each other and much is in flight while they do. Small data gets one block, which needs no
// chain.
KLAB_VARIANT(scan, best, klab::own_shape)(scan& p, klab::launch& launch) {
  if (p.n <= 1 << 11) return in_vectors<256, 2, 1>(p, launch);
  if (p.n <= 1 << 14) return in_vectors<1024, 4, 1>(p, launch);
  if (p.n <= 1 << 20) return in_vectors<256, 4, 4>(p, launch);
  if (p.n <= 1 << 21) return in_vectors<512, 8, 1>(p, launch);
  in_vectors<512, 26, 1>(p, launch);
}
