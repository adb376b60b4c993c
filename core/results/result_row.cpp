// The values that one row derives from its result.

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/statistics.hpp"
#include "results/rows.hpp"

namespace klab {
namespace {

std::string format_shape(const std::array<std::int64_t, 3>& shape) {
  if (shape[2] > 1) return fmt::format("{}x{}x{}", shape[0], shape[1], shape[2]);
  if (shape[1] > 1) return fmt::format("{}x{}", shape[0], shape[1]);
  return std::to_string(shape[0]);
}

/// In 10^9 units of `work` per second.
std::optional<double> compute_rate(double work, const std::optional<timing_summary>& timing) {
  if (!timing || timing->median <= 0 || !(work > 0)) return std::nullopt;
  return work / timing->median / 1e3;
}

}  // namespace

std::optional<timing_summary> get_timing(const stored_result& stored) {
  if (stored.result.status != case_status::pass) return std::nullopt;
  if (stored.summary) return stored.summary;
  auto samples = stored.result.samples_us;
  std::erase_if(samples, [](float sample) { return !std::isfinite(sample); });
  if (samples.empty()) return std::nullopt;
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  timing_summary timing{.mean = static_cast<float>(mean),
                        .min = std::ranges::min(samples),
                        .stddev = static_cast<float>(std::sqrt(squares / std::max(1.0, count - 1))),
                        .repetitions = static_cast<std::uint32_t>(samples.size())};
  const auto& interleaved = stored.result.interleaved;
  const bool has_rounds = interleaved && !interleaved->rounds_us.empty();
  std::ranges::sort(samples);
  timing.estimate = estimate_mean(has_rounds ? interleaved->rounds_us : samples);
  const auto estimate = estimate_median(std::move(samples));
  timing.median = static_cast<float>(estimate.median);
  timing.low = static_cast<float>(estimate.low);
  timing.high = static_cast<float>(estimate.high);
  return timing;
}

std::optional<double> result_row::get_gbps() const { return compute_rate(result->bytes, timing); }
std::optional<double> result_row::get_gflops() const { return compute_rate(result->flops, timing); }

std::optional<double> result_row::get_percent_of_peak() const {
  if (is_emulated()) return std::nullopt;
  const auto to_percent = [](std::optional<double> rate, std::optional<double> peak) {
    return rate && peak > 0.0 ? std::optional(100 * *rate / *peak) : std::nullopt;
  };
  // An empty optional is less than any number.
  return std::max(to_percent(get_gbps(), machine->device.peak_gbps),
                  to_percent(get_gflops(), get_peak_gflops(machine->device, result->arithmetic)));
}

bool result_row::is_emulated() const {
  return result->timer == timer_kind::emulated || machine->device.is_emulated();
}

bool result_row::is_expected_failure() const {
  return record->expect == get_status() && get_status() != case_status::pass;
}

bool result_row::has_failed() const {
  return has_verdict() && get_status() != record->expect.value_or(case_status::pass);
}

std::vector<std::string> result_row::get_flags() const {
  auto flags = result->flags;
  if (get_percent_of_peak() > 100.0) flags.emplace_back("above_peak");
  if (tied) flags.emplace_back("tied");
  if (is_expected_failure()) flags.emplace_back("expected");
  return flags;
}

std::string result_row::format_message() const {
  const auto expected = record->expect.value_or(case_status::pass);
  if (!has_failed() || expected == case_status::pass) return result->message;
  return fmt::format("the experiment expects {}{}{}", to_string(expected),
                     result->message.empty() ? "" : "; ", result->message);
}

std::string result_row::format_timer() const {
  return std::string(result->timer ? to_string(*result->timer) : "");
}

std::string result_row::format_block() const {
  const auto& written = record->block.str();
  return result->launch && !written.contains(';') ? format_shape(result->launch->block) : written;
}

std::string result_row::format_grid() const {
  const auto& written = record->grid.str();
  return result->launch && !written.contains(';') ? format_shape(result->launch->grid) : written;
}

}  // namespace klab
