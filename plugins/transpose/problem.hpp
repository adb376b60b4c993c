// out = in with its rows and columns swapped. Nothing is computed: all that counts is the order in
// which memory is touched.
#pragma once

#include <algorithm>
#include <klab/plugin.hpp>

struct transpose : klab::problem {
  klab::size rows{*this, "rows"};
  klab::size cols{*this, "cols"};
  klab::input<float> in{*this, "in", rows, cols};
  klab::output<float> out{*this, "out", cols, rows};

  transpose() { out.exact(); }

  // A CPU's caches want tiles too.
  void reference() {
    constexpr std::int64_t side = 32;
    const auto across = klab::ceil_div(cols, side);
    const auto one_tile = [&](std::int64_t tile) {
      const auto top = tile / across * side;
      const auto left = tile % across * side;
      for (auto col = left; col < std::min<std::int64_t>(left + side, cols); ++col) {
        for (auto row = top; row < std::min<std::int64_t>(top + side, rows); ++row) {
          out[col * rows + row] = in[row * cols + col];
        }
      }
    };
    klab::parallel_for(klab::ceil_div(rows, side) * across, one_tile, 64);
  }
  klab::work work() const { return {.bytes = in.bytes() + out.bytes()}; }
  klab::extent extent() const { return {cols, rows}; }
};
