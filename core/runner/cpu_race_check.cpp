#include "runner/cpu_race_check.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "runner/interruption.hpp"

namespace klab {
namespace {

constexpr std::size_t max_size_count = 32;  // of each variant
constexpr double max_timeout_s = 5;

/// The CPU device's builds of the plugins that `experiment` uses; none if it has no such builds.
plugin_catalog make_cpu_catalog(const prepared_experiment& experiment,
                                plugin_locator& locator) try {
  if (experiment.spec.declaration) return experiment.plugins;
  const auto& problem = experiment.plugins.at(experiment.spec.problem);
  plugin_option_map options{{problem.plugin->origin, problem.plugin->options}};
  for (const auto* plugin : problem.variant_plugins | std::views::values)
    options.try_emplace(plugin->origin, plugin->options);
  std::vector<const plugin_file*> plugins;
  for (const auto& origin : options | std::views::keys) {
    try {
      std::ranges::copy(locator.get_plugins({origin}, options), std::back_inserter(plugins));
    } catch (const input_error&) {  // NOLINT(bugprone-empty-catch): only its variants are unchecked
    }
  }
  return plugin_catalog(plugins);
} catch (const std::runtime_error&) {
  return plugin_catalog({});
}

}  // namespace

cpu_race_check::cpu_race_check(const std::vector<prepared_experiment>& experiments,
                               build_pool& builds, const std::deque<case_ref>& cases)
    : pool_(select_devices("cpu")),
      locator_(builds, race_check_target),
      experiments_(experiments),
      resolver_(experiments_, builds, {.mode = execution_mode::analyze}) {
  for (auto& experiment : experiments_) {
    reductions_.emplace_back(experiment.get_problem());
    experiment.plugins = make_cpu_catalog(experiment, locator_);
  }
  const auto collection = builds.collect_builds();
  std::map<const variant_state*, size_point> last_sizes;
  std::map<const variant_state*, std::set<named_values<std::int64_t>>> queued_sizes;
  for (const auto reference : cases) {
    const auto* variant = &get_variant(reference);
    const auto& space = experiments_[reference.experiment_index].space;
    auto& queued = queued_sizes[variant];
    const auto sizes = space.get_sizes(reference.case_index);
    if (queued.empty()) try_resolve(reference);
    if ((std::exchange(last_sizes[variant], sizes) != sizes || queued.empty()) &&
        queued.size() < max_size_count &&
        queued.insert(reduce_sizes(reference, space.get_case(reference.case_index))).second)
      queue_.push_back(reference);
  }
}

cpu_race_check::variant_state& cpu_race_check::get_variant(case_ref reference) {
  return variants_[{reference.experiment_index, resolver_.get_variant_name(reference)}];
}

std::optional<resolved_job> cpu_race_check::try_resolve(case_ref reference) try {
  return resolver_.resolve(reference, race_check_target);
} catch (const std::out_of_range&) {  // the catalog lacks the problem or the variant
  return resolved_job{.known_result = case_result{case_status::skipped}};
}

void cpu_race_check::store_analysis(case_ref reference, case_result analysis) {
  get_variant(reference).has_failed_analysis |= analysis.status != case_status::pass;
  analyses_[reference] = std::move(analysis);
}

std::vector<int> cpu_race_check::advance() {
  auto& worker = *pool_.get_workers().front();
  if (auto analysis = worker.poll_result())
    store_analysis(*std::exchange(running_case_, std::nullopt), std::move(*analysis));
  while (!running_case_ && !queue_.empty() && !worker.get_failure()) {
    const auto next = queue_.front();
    if (!analyses_.contains(next) &&
        (next == awaited_case_ || !get_variant(next).has_failed_analysis)) {
      auto resolved = try_resolve(next);
      if (!resolved) break;
      if (resolved->known_result) {
        store_analysis(next, *resolved->known_result);
        continue;
      }
      if (worker.get_state() == worker_handle::state::stopped) worker.start();
      if (worker.get_state() != worker_handle::state::idle) break;
      auto& spec = resolved->worker_job.spec;
      spec.sizes = reduce_sizes(next, spec);
      spec.settings.timeout_s = std::min(spec.settings.timeout_s, max_timeout_s);
      worker.dispatch(resolved->worker_job);
      running_case_ = next;
    }
    queue_.pop_front();
  }
  const auto descriptors = worker.get_descriptors();
  return {descriptors[0].fd, descriptors[1].fd};
}

case_result cpu_race_check::wait_for_analysis(case_ref reference) {
  auto& builds = resolver_.get_build_pool();
  awaited_case_ = reference;
  if (running_case_ != reference && !analyses_.contains(reference)) {
    std::erase(queue_, reference);
    queue_.push_front(reference);
  }
  while (interruption::get_signal() == 0 && !pool_.get_workers().front()->get_failure()) {
    builds.reset_finished_signal();
    advance();
    if (auto entry = analyses_.extract(reference)) return std::move(entry.mapped());
    pool_.wait_for_event(std::array{interruption::get_descriptor(), builds.finished_signal()});
  }
  return {case_status::not_run};
}

bool cpu_race_check::check_case(case_ref reference, const case_spec& spec, case_result& result) {
  auto& variant = get_variant(reference);
  if (!variant.is_supported) return false;
  const auto sizes = reduce_sizes(reference, spec);
  auto& earlier = variant.is_analyzed_by_sizes;
  if (!variant.has_race && earlier.contains(sizes)) return earlier[sizes];
  if (!variant.has_race && earlier.size() == max_size_count)
    return std::ranges::contains(earlier | std::views::values, true);

  const auto analysis = wait_for_analysis(reference);
  if (analysis.status == case_status::wrong) {
    variant.has_race = true;
    result.status = case_status::wrong;
    result.message = "on the CPU device with";
    result.samples_us.clear();
    std::erase(result.flags, races_unchecked);
    for (const auto& [name, size] : sizes) result.message += fmt::format(" {}={}", name, size);
    result.message += ": " + analysis.message;
    return true;
  }
  // These would recur, and are slow.
  variant.is_supported =
      analysis.status != case_status::timeout && analysis.status != case_status::build_error;
  return earlier[sizes] = analysis.status == case_status::pass &&
                          !std::ranges::contains(analysis.flags, races_unchecked);
}

}  // namespace klab
