// The two ways to carry a sum from one block to the next: through more kernels, or within one.
#include "parts.cuh"
#include "problem.hpp"

KLAB_PROBLEM(scan);

std::int64_t whole_warps(klab::launch& launch) {
  const auto threads = launch.shape(1).block.count();
  if (threads % warp_size != 0) launch.decline("the block must be made of whole warps");
  return threads;
}

__global__ void scan_tiles(std::int64_t n, const int* in, int* out, int* tile_sums) {
  const auto i = thread_in_grid();
  const int in_warp = warp_scan(i < n ? in[i] : 0);
  const auto sums = across_warps(in_warp);
  if (i < n) out[i] = sums.before + in_warp;
  if (threadIdx.x == 0) tile_sums[blockIdx.x] = sums.total;
}

__global__ void add_earlier_tiles(std::int64_t n, const int* running_totals, int* out) {
  const auto i = thread_in_grid();
  if (blockIdx.x > 0 && i < n) out[i] += running_totals[blockIdx.x - 1];
}

void scan_in_passes(klab::launch& launch, std::int64_t n, const int* in, int* out) {
  const auto threads = whole_warps(launch);
  const auto tiles = klab::ceil_div(n, threads);
  int* tile_sums = launch.scratch<int>(tiles);
  launch.with({tiles, threads}, scan_tiles, n, in, out, tile_sums);
  if (tiles == 1) return;
  scan_in_passes(launch, tiles, tile_sums, tile_sums);
  launch.with({tiles, threads}, add_earlier_tiles, n, tile_sums, out);
}

// Scan each tile, scan the tiles' sums in the same way, and add those back. No block waits for
// another, but all the data goes through memory twice.
KLAB_VARIANT(scan, three_pass)(scan& p, klab::launch& launch) {
  scan_in_passes(launch, p.n, p.in, p.out);
}

/// A warp takes `Each` rows of 32 consecutive elements.
template <int Each>
__global__ void scan_chained(std::int64_t n, const int* in, int* out, tile_chain chain) {
  const int tile = chain.take_tile();
  const int lane = threadIdx.x % warp_size;
  const auto first = (std::int64_t{tile} * blockDim.x + threadIdx.x - lane) * Each + lane;
  int held[Each];
  int mine = 0;
#pragma unroll
  for (int row = 0; row < Each; ++row) {
    const auto i = first + row * warp_size;
    mine += held[row] = i < n ? in[i] : 0;
  }
  const auto sums = across_warps(warp_sum(mine));
  int before = chain.sum_before(tile, sums.total) + sums.before;
#pragma unroll
  for (int row = 0; row < Each; ++row) {
    const auto i = first + row * warp_size;
    const int running = before + warp_scan(held[row]);
    if (i < n) out[i] = running;
    before = __shfl_sync(all_lanes, running, warp_size - 1);
  }
}

// Each block gets the sum so far from the blocks before it, so the data goes through memory once.
// Blocks now wait for each other, so it wins only with tiles large enough to make that rare.
KLAB_VARIANT(scan, single_pass)(scan& p, klab::launch& launch) {
  constexpr int each = 16;
  const auto threads = whole_warps(launch);
  const auto tiles = klab::ceil_div(p.n, threads * each);
  launch.with({tiles, threads}, scan_chained<each>, p.n, p.in, p.out, tile_chain(launch, tiles));
}
