// bins[v] = how many of n bytes have the value v. Many threads want the same counter at once.
#pragma once

#include <algorithm>
#include <klab/plugin.hpp>

struct histogram : klab::problem {
  static constexpr int bin_count = 256;
  klab::size n{*this, "n"};
  klab::input<std::uint8_t> in{*this, "in", n};
  klab::output<unsigned> bins{*this, "bins", bin_count};

  histogram() { decline_if(n >= std::int64_t{1} << 32, "a bin could overflow"); }

  void reference() {
    unsigned counts[bin_count] = {};
    const std::uint8_t* bytes = in;
#pragma omp parallel for reduction(+ : counts[ : bin_count]) if (n > 1 << 18)
    for (std::int64_t i = 0; i < std::int64_t{n}; ++i) ++counts[bytes[i]];
    std::copy_n(counts, bin_count, bins.data());
  }
  klab::work work() const { return {.bytes = in.bytes()}; }
};
