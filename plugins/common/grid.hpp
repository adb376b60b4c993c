// A grid may be 2^31 - 1 blocks wide, but only 65535 high. The labs with 2D grids decline beyond
// it.
#pragma once

#include <klab/plugin.hpp>

/// One block for each `tile` of the data.
inline klab::extent grid_of(const klab::extent& data, const klab::extent& tile) {
  const auto high = klab::ceil_div(data.y, tile.y);
  if (high > 65535) klab::launch::decline("the grid would be more than 65535 blocks high");
  return {klab::ceil_div(data.x, tile.x), high};
}

/// Like `launch.over`, for a matrix of any height.
template <class Kernel, class... Args>
void over_matrix(klab::launch& launch, const klab::extent& data, Kernel kernel,
                 const Args&... args) {
  grid_of(data, launch.shape({1, 1}, kernel).block);
  launch.over(data, kernel, args...);
}
