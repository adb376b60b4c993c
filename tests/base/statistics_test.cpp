#include "base/statistics.hpp"

#include <gtest/gtest.h>
#include <numbers>
#include <random>

namespace klab {
namespace {

TEST(median, of_odd_and_even_counts) {
  EXPECT_EQ(estimate_median({7}).median, 7);
  EXPECT_EQ(estimate_median({9, 1, 2}).median, 2);
  EXPECT_EQ(estimate_median({9, 1, 2, 3}).median, 2.5);
}

TEST(median, interval_holds_the_truth_about_95_times_in_100) {
  std::mt19937 random(1);
  std::exponential_distribution<float> skewed;
  for (const int count : {12, 24, 200}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<float> samples(count);
      for (auto& sample : samples) sample = skewed(random);
      const auto estimate = estimate_median(samples);
      held += estimate.low <= std::numbers::ln2 && std::numbers::ln2 <= estimate.high;
    }
    EXPECT_GE(held, 935) << count;
    EXPECT_LE(held, 990) << count;
  }
}

}  // namespace
}  // namespace klab
