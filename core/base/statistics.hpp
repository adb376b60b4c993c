#pragma once

#include <vector>

namespace klab {

/// A median and its 95% confidence interval.
struct median_estimate {
  double median, low, high;
};

/// Takes the interval from the samples' order alone, so it assumes no distribution. Fewer than six
/// samples give their whole range. There must be at least one.
median_estimate estimate_median(std::vector<float> samples);

}  // namespace klab
