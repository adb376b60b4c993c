#pragma once

#include <algorithm>
#include <klab/plugin.hpp>

/// Runs a device-wide routine of CUB, given as `routine(scratch, bytes)`. Called with no scratch,
/// it only says how much it needs.
template <class Routine>
void run_cub(klab::launch& launch, Routine routine) {
  std::size_t bytes = launch.once([&] {
    std::size_t needed = 0;
    klab::check(routine(nullptr, needed), "CUB");
    return needed;
  });
  klab::check(routine(launch.scratch<char>(std::max<std::int64_t>(bytes, 1)), bytes), "CUB");
}

/// An int is the one type of count that every release of CUB takes.
inline int cub_count(std::int64_t count) {
  if (count > INT32_MAX) klab::launch::decline("this baseline calls CUB with a 32-bit count");
  return static_cast<int>(count);
}
