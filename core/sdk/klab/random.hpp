#pragma once

#include <cmath>
#include <cstdint>

namespace klab {

/// The random numbers of one element. They depend on the seed and the index alone, so a buffer
/// comes out the same however many threads fill it.
class random {
 public:
  random(std::uint64_t seed, std::int64_t index)
      : state_(seed + static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15U) {}

  std::uint64_t bits() {  // SplitMix64's mixer
    auto mixed = state_;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    mixed ^= mixed >> 31;
    state_ = mixed + 0x9E3779B97F4A7C15U;
    return mixed;
  }

  /// From `low` up to `high`.
  double uniform(double low = 0, double high = 1) {
    return low +
           (high - low) * static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53;
  }

  /// From `low` to `high`, both included.
  std::int64_t integer(std::int64_t low, std::int64_t high) {
    const auto span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(low) +
                                     (span ? bits() % span : bits()));
  }

  double normal(double mean = 0, double deviation = 1) {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return mean + deviation * radius * std::cos(uniform(0, 2 * M_PI));
  }

 private:
  std::uint64_t state_;
};

}  // namespace klab
