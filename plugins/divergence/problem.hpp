// Even elements are scrambled in one way and odd ones in another. Both ways are long, so the
// compiler keeps the branch and arithmetic sets the pace.
#pragma once

#include <klab/plugin.hpp>

__host__ __device__ inline unsigned scramble_even(unsigned x, int steps) {
  for (int i = 0; i < steps; ++i) x = (x ^ (x >> 15)) * 0x2c1b3c6dU + 1;
  return x;
}

__host__ __device__ inline unsigned scramble_odd(unsigned x, int steps) {
  for (int i = 0; i < steps; ++i) x = (x ^ (x << 7 | x >> 25)) * 0x297a2d39U + x;
  return x;
}

struct divergence : klab::problem {
  klab::size n{*this, "n"};
  klab::param steps{*this, "steps", 16};
  klab::input<unsigned> in{*this, "in", n};
  klab::output<unsigned> out{*this, "out", n};

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) {
      out[i] = (i % 2 == 0 ? scramble_even : scramble_odd)(in[i], int(steps));
    });
  }
  klab::work work() const { return {.bytes = in.bytes() + out.bytes()}; }
};
