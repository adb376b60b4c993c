// Vector addition whose reads, or whose writes, start `offset` elements into their buffers.
#pragma once

#include <algorithm>
#include <klab/plugin.hpp>

template <bool ShiftsReads>
struct offset_add : klab::problem {
  klab::size n{*this, "n"};
  klab::param offset{*this, "offset", 11};
  const std::int64_t read_from = ShiftsReads ? std::max<std::int64_t>(offset, 0) : 0;
  const std::int64_t write_from = ShiftsReads ? 0 : std::max<std::int64_t>(offset, 0);
  klab::input<float> a{*this, "a", read_from + n};
  klab::input<float> b{*this, "b", read_from + n};
  klab::output<float> c{*this, "c", write_from + n};

  offset_add() {
    decline_if(offset < 0, "the offset cannot be negative");
    c.only(write_from, write_from + n);
  }

  void reference() {
    klab::parallel_for(
        n, [&](std::int64_t i) { c[write_from + i] = a[read_from + i] + b[read_from + i]; });
  }
  klab::work work() const { return {.bytes = 12 * n, .flops = n}; }
};

using offset_read = offset_add<true>;
using offset_write = offset_add<false>;
