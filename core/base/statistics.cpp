#include "base/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace klab {

median_estimate estimate_median(std::vector<float> samples) {
  std::ranges::sort(samples);
  const auto count = samples.size();
  // The number of samples below the true median is binomial, with a deviation of sqrt(n) / 2.
  const auto n = static_cast<double>(count);
  const auto rank = static_cast<std::size_t>(std::max(0.0, (n - 1) / 2 - 0.98 * std::sqrt(n)));
  return {(double{samples.at((count - 1) / 2)} + samples[count / 2]) / 2, samples[rank],
          samples[count - 1 - rank]};
}

}  // namespace klab
