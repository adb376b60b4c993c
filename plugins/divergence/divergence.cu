#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(divergence);

__device__ unsigned scramble(std::int64_t i, unsigned x, int steps) {
  return i % 2 == 0 ? scramble_even(x, steps) : scramble_odd(x, steps);
}

__global__ void branch_by_thread(std::int64_t n, int steps, const unsigned* in, unsigned* out) {
  const auto i = thread_in_grid();
  if (i < n) out[i] = scramble(i, in[i], steps);
}

// Neighbouring lanes disagree, so every warp runs both sides, each with half of its lanes idle.
KLAB_VARIANT(divergence, by_thread)(divergence& p, klab::launch& launch) {
  launch.over(p.n, branch_by_thread, p.n, p.steps, p.in, p.out);
}

__global__ void branch_by_warp(std::int64_t n, int steps, const unsigned* in, unsigned* out) {
  const auto thread = thread_in_grid();
  const auto warp = thread / warp_size;
  const auto i = warp / 2 * (2 * warp_size) + thread % warp_size * 2 + warp % 2;
  if (i < n) out[i] = scramble(i, in[i], steps);
}

// Of each 64 elements, one warp takes the even ones and the next the odd ones. The branch is the
// same, but a warp now runs one side only. It wins where the sides are long.
KLAB_VARIANT(divergence, by_warp)(divergence& p, klab::launch& launch) {
  const auto threads = klab::ceil_div(p.n, 2 * warp_size) * 2 * warp_size;
  launch.over(threads, branch_by_warp, p.n, p.steps, p.in, p.out);
}

__global__ void choose_afterwards(std::int64_t n, int steps, const unsigned* in, unsigned* out) {
  const auto i = thread_in_grid();
  if (i >= n) return;
  const unsigned is_odd = 0U - unsigned(i % 2);  // a mask, since ?: would become a branch again
  out[i] = (scramble_even(in[i], steps) & ~is_odd) | (scramble_odd(in[i], steps) & is_odd);
}

// No branch: every thread works out both answers and keeps one, as the compiler has it do for a
// short `if`. It saves the jump but none of the work, so it wins only where the sides are tiny.
KLAB_VARIANT(divergence, predicated)(divergence& p, klab::launch& launch) {
  launch.over(p.n, choose_afterwards, p.n, p.steps, p.in, p.out);
}
