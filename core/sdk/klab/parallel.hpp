#pragma once

#include <cstdint>

namespace klab {

/// Calls `body(i)` for every i below `count`, on all cores once there are `worthwhile` of them.
template <class Body>
void parallel_for(std::int64_t count, Body body,
                  [[maybe_unused]] std::int64_t worthwhile = 1 << 15) {
#ifdef _OPENMP
  if (count >= worthwhile) {  // an `if` clause would still make a system call
#pragma omp parallel for schedule(static)
    for (std::int64_t i = 0; i < count; ++i) body(i);
    return;
  }
#endif
  for (std::int64_t i = 0; i < count; ++i) body(i);
}

}  // namespace klab
