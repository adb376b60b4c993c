// Chooses a tiling and a number of parts for the pipelined product, by an estimate of their time.
#pragma once

#include <algorithm>

#include "parts.cuh"
#include "pipelined.cuh"

/// Whether rows of b and c take 16-byte accesses. Short ones that end in the middle of a sector
/// can take twice as long that way as with single accesses.
inline bool is_aligned(const sgemm& p) { return p.n % (p.n < 32 ? 8 : 4) == 0; }

template <class T>
void pipelined(sgemm& p, klab::launch& launch, std::int64_t wanted_parts) {
  const auto tiles = klab::ceil_div(p.m, T::height) * klab::ceil_div(p.n, T::width);
  in_parts(
      p, launch, wanted_parts, T::depth, [&](std::int64_t parts, std::int64_t span, float* into) {
        launch.with({{tiles, parts}, T::threads, T::stages * sizeof(typename T::slice)},
                    is_aligned(p) ? multiply_pipelined<T, float4> : multiply_pipelined<T, float>,
                    p.m, p.n, p.k, span, p.a, p.b, into);
      });
}

/// A way to do the product, and how long it should take.
struct plan {
  void (*run)(sgemm&, klab::launch&, std::int64_t parts);
  std::int64_t parts;
  double us;
};

/// What a tiling costs. The figures are fitted to 614 shapes on an H200; only their proportions
/// matter.
struct pace {
  double step_ns;      // a block's time for one step of k
  double start_steps;  // its first loads and last stores
  int resident;        // the blocks that an SM holds at once, which make a wave
  double wave_blocks;  // the latency that a wave does not hide, in blocks' times
};

/// Keeps in `best` the quickest way to use tiling T, if that is quicker.
template <class T>
void consider(plan& best, const sgemm& p, int sms, pace aligned, pace ragged) {
  constexpr double adding_us = 2.8;
  constexpr double parts_per_us = 820000;
  const pace& cost = is_aligned(p) ? aligned : ragged;
  const auto tiles = klab::ceil_div(p.m, T::height) * klab::ceil_div(p.n, T::width);
  const auto most_parts = std::clamp<std::int64_t>(p.k / 1024, 128, 2048);
  for (std::int64_t wanted = 1; wanted <= most_parts; wanted += 1 + wanted / 128) {
    const auto span = span_of(p.k, wanted, T::depth);
    const auto parts = klab::ceil_div(p.k, span);
    const auto per_sm = klab::ceil_div(tiles * parts, sms);
    const double blocks = per_sm + cost.wave_blocks * klab::ceil_div(per_sm, cost.resident);
    double us = blocks * (span + cost.start_steps) * cost.step_ns / 1000;
    if (parts > 1) us += adding_us + double(parts) * p.c.count() / parts_per_us;
    if (!best.run || us < best.us) best = {pipelined<T>, parts, us};
  }
}

inline void by_tiles(sgemm& p, klab::launch& launch) {
  const plan chosen = launch.once([&] {
    plan best{};
    const int sms = launch.sms();
    consider<tiling<64, 128, 8, 8, 16, 3, 3>>(best, p, sms, {37.5, 14, 3, 0.26},
                                              {39.5, 82, 3, 0.26});
    consider<tiling<64, 64, 4, 8, 16, 3, 4>>(best, p, sms, {21, 15, 5, 0.5}, {21.4, 33, 4, 0.5});
    consider<tiling<32, 128, 4, 8, 16, 3, 4>>(best, p, sms, {21.7, 10, 5, 0.32},
                                              {23.7, 37, 4, 0.32});
    consider<tiling<32, 128, 4, 8, 8, 4, 4>>(best, p, sms, {21.4, 10, 5, 0.67},
                                             {24.1, 23, 5, 0.67});
    consider<tiling<64, 32, 4, 4, 16, 4, 6>>(best, p, sms, {14.8, 14, 6, 0.29}, {15, 25, 6, 0.29});
    consider<tiling<32, 32, 4, 4, 16, 4, 8>>(best, p, sms, {8.05, 11, 12, 0.84},
                                             {9.1, 18, 10, 0.84});
    consider<tiling<8, 128, 4, 4, 16, 4, 4>>(best, p, sms, {7.7, 18, 6, 1.14}, {15, 18, 6, 1.14});
    consider<tiling<128, 8, 4, 4, 32, 3, 4>>(best, p, sms, {24, 1, 4, 0.13}, {27.5, 5, 4, 0.13});
    return best;
  });
  chosen.run(p, launch, chosen.parts);
}
