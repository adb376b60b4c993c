// Kernels that launch kernels. A parent can no longer wait for its child, so these use the tail
// launch: a child that starts once the whole parent grid has ended, and sees all that it wrote.
#include <cassert>
#include <reduce_i32/problem.hpp>

#include "problem.hpp"

KLAB_PROBLEM(nested);

template <auto Kernel, class... Args>
__device__ void launch_afterwards([[maybe_unused]] int blocks, [[maybe_unused]] int threads,
                                  [[maybe_unused]] Args... args) {
#ifndef KLAB_CPU
  Kernel<<<blocks, threads, 0, cudaStreamTailLaunch>>>(args...);
  assert(cudaGetLastError() == cudaSuccess);
#endif
}

__global__ void halve_and_go_on(int* generations, int depth, bool talk) {
  generations[threadIdx.x] = depth + 1;
  if (threadIdx.x > 0) return;
  if (talk) printf("depth %d has %d threads\n", depth, blockDim.x);
  if (blockDim.x > 1) {
    launch_afterwards<halve_and_go_on>(1, blockDim.x / 2, generations, depth + 1, talk);
  }
}

// Thread 0 launches the same kernel again, with half the threads.
KLAB_VARIANT(nested, halving, klab::own_shape)(nested& p, klab::launch& launch) {
  launch.needs_gpu();
  launch.with({1, p.n}, halve_and_go_on, p.generations, 0, p.n <= 32);
}

constexpr int tile_size = 1024;

/// One step of a reduction: each block folds its tile's first 2 * blockDim.x values in half.
template <bool ChildPerBlock>
__global__ void fold_and_go_on(int* data, std::int64_t n, int* out) {
  const auto first = std::int64_t{blockIdx.x} * tile_size;
  const auto i = first + threadIdx.x;
  if (i + blockDim.x < n) data[i] += data[i + blockDim.x];
  if (threadIdx.x > 0) return;
  if (blockDim.x == 1) {
    atomicAdd(out, data[first]);
  } else if (ChildPerBlock) {
    launch_afterwards<fold_and_go_on<ChildPerBlock>>(1, blockDim.x / 2, data + first, n - first,
                                                     out);
  } else if (blockIdx.x == 0) {
    launch_afterwards<fold_and_go_on<ChildPerBlock>>(gridDim.x, blockDim.x / 2, data, n, out);
  }
}

template <bool ChildPerBlock>
void fold_recursively(reduce_i32& p, klab::launch& launch) {
  launch.needs_gpu();
  const auto blocks = klab::ceil_div(p.n, tile_size);
  if (ChildPerBlock && blocks > 1024) launch.decline("too many children would wait to be launched");
  launch.with({blocks, tile_size / 2}, fold_and_go_on<ChildPerBlock>, launch.destroys(p.in), p.n,
              launch.zeroed(p.out));
}

// Each block launches a child for its own next step. Tail launches run one after another, so the
// time grows with the number of blocks. It never wins.
KLAB_VARIANT(reduce_i32, child_per_block, klab::own_shape)(reduce_i32& p, klab::launch& launch) {
  fold_recursively<true>(p, launch);
}

// One child takes the next step for all blocks: ten launches in all. That is far better, and still
// no match for a barrier. Nested launches pay where only the GPU knows how much work comes next.
KLAB_VARIANT(reduce_i32, child_per_level, klab::own_shape)(reduce_i32& p, klab::launch& launch) {
  fold_recursively<false>(p, launch);
}
