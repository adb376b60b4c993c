// Builds an experiment's search space.

#include <ranges>

#include "experiment/keys.hpp"
#include "model/lexical.hpp"
#include "model/limits.hpp"
#include "search/bare_variant.hpp"
#include "search/file_sizes.hpp"
#include "search/optimizer.hpp"
#include "search/workload_space.hpp"

namespace klab {
namespace {

std::int64_t evaluate_size(const located_expression& size,
                           const expression::name_resolver& resolve) try {
  const auto value = size.value.evaluate(resolve);
  if (value < 1) throw input_error(fmt::format("a size must be at least 1, but is {}", value));
  return value;
} catch (const input_error& error) {
  fail_at(size.location, "{} in {}", error.what(), quote_input(size.value.get_text()));
}

/// Appends the size points of `grid` to `values`, each in the order of `names`.
void append_size_points(const size_grid& grid, const std::vector<std::string>& names,
                        std::vector<std::int64_t>& values) {
  const auto get_index = [&](const std::string& name) {
    return std::ranges::find(names, name) - names.begin();
  };
  std::vector<const size_axis*> axes(names.size());
  for (const auto& axis : grid.value) axes[get_index(axis.name.value)] = &axis;
  std::vector<std::size_t> digits(axes.size());
  const expression::name_resolver resolve = [&](const std::string& name) {
    return axes[get_index(name)]->constants[digits[get_index(name)]];
  };
  const auto count = static_cast<std::size_t>(count_combinations(axes, &size_axis::size));
  for (std::size_t index = 0; index < count; ++index) {
    for (auto i = axes.size(), rest = index; i-- > 0;) digits[i] = pop_digit(rest, axes[i]->size());
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const auto& [name, constants, derived] = *axes[i];
      values.push_back(digits[i] < constants.size()
                           ? constants[digits[i]]
                           : evaluate_size(derived[digits[i] - constants.size()], resolve));
    }
  }
}

/// Checks the launches, arguments and scratch counts of a point, as far as they can be evaluated.
void check_launch_values(const resolved_variant& variant, std::size_t launch,
                         point_evaluator& evaluator) {
  const auto check_minimum = [&](std::string_view key, std::optional<std::int64_t> value, int min,
                                 const source_location& location) {
    if (!value || *value >= min) return;
    fail_at(location,
            "{} must be at least {}, not {}{}; change it, or exclude the case with 'where'", key,
            min, *value, evaluator.describe_point());
  };
  for (std::size_t call = 0; call < variant.config->calls.size(); ++call) {
    for (const auto key : {block_key, grid_key}) {
      const auto shape = evaluator.bind_shape(call, key);
      const auto* value = variant.find_value(launch, call, key);
      if (shape && value)
        check_minimum(keys::launch[key], std::ranges::min(*shape), 1, value->location);
    }
    if (const auto* bytes = variant.find_value(launch, call, shared_bytes_key)) {
      check_minimum("shared_bytes", evaluator.evaluate(bytes->shape.axes[0], bytes->location), 0,
                    bytes->location);
    }
    for (const auto& arg : variant.config->calls[call].args)
      visit_expressions(arg.value, [&](auto& value) { evaluator.evaluate(value, arg.location); });
    if (call > 0) continue;
    for (const auto& [scratch, location] : variant.config->scratch) {
      check_minimum("count", evaluator.evaluate(scratch.count, location), 1, location);
    }
  }
}

}  // namespace

search_space sample_cases(const search_space& lazy_space) {
  const auto& space = lazy_space.get_storage();
  const auto count = space.search->max_cases.value_or(search_spec::default_max_cases);
  std::vector<std::size_t> sampled;
  for (const auto& workload : space.workloads) {
    const workload_space cases(lazy_space, workload.workload, max_candidate_count);
    auto indices = shuffle_candidates(cases, space.settings.seed);
    indices.resize(std::min<std::size_t>(indices.size(), count));
    std::ranges::sort(indices);
    sampled.insert(sampled.end(), indices.begin(), indices.end());
  }
  return lazy_space.select_cases(sampled);
}

void check_point(const search_space::storage& space, const search_point& point,
                 point_evaluator& evaluator) {
  evaluator.set_point(point);
  // An unsupported size is a `skipped` case.
  if (!check_size_multiples(*space.variants[point.variant].config, evaluator).empty()) return;
  check_launch_values(space.variants[point.variant], point.launch, evaluator);
}

std::vector<size_point> get_size_points(const experiment_spec& experiment,
                                        std::span<const problem_descriptor> problems,
                                        bool is_required) {
  const auto& names = validate_experiment(experiment, problems, is_required).sizes;
  std::vector<std::int64_t> values;
  for (const auto& grid : experiment.axes->sizes) {
    const auto count = count_combinations(grid.value, &size_axis::size);
    if (count > limits::max_cases && is_required)
      fail_at(grid.location, "'sizes' has {:.9g} points; the maximum is {}", count,
              limits::max_cases);
    if (count <= limits::max_cases && grid.value.size() == names.size())
      append_size_points(grid, names, values);
  }
  std::vector<size_point> points;
  for (auto first = values.begin(); first != values.end(); first += std::ssize(names))
    points.emplace_back(first, first + std::ssize(names));
  return points;
}

search_space make_search_space(const experiment_spec& experiment,
                               std::span<const problem_descriptor> problems,
                               std::optional<std::span<const size_point>> size_points) {
  const auto& axes = *experiment.axes;
  search_space::storage space{experiment.axes, experiment.settings,
                              validate_experiment(experiment, problems, !size_points)};
  space.variants = resolve_variants(axes, space.problem);

  double data_count = count_combinations(axes.inputs, &input_axis::size);
  double tuning_count = 1;
  std::size_t tuning_point_count = 1;  // exact, unless tuning_count exceeds its limit
  double launch_count = 0;
  double size_count = axes.sizes.empty() ? 1 : 0;
  for (const auto& input : axes.inputs) space.input_names.push_back(input.name.value);
  for (const auto& param : axes.params) {
    space.param_names.push_back(param.name.value);
    space.is_problem_param.push_back(std::ranges::contains(space.problem.params, param.name.value));
    (space.is_problem_param.back() ? data_count : tuning_count) *=
        static_cast<double>(param.size());
    if (!space.is_problem_param.back()) tuning_point_count *= param.size();
  }
  for (const auto& variant : space.variants)
    launch_count += count_combinations(variant.axes, &launch_axis::size);
  for (const auto& grid : axes.sizes)
    size_count += count_combinations(grid.value, &size_axis::size);
  if (size_points) size_count = static_cast<double>(size_points->size());
  const auto workload_count = std::max(size_count, 1.0) * data_count;
  const auto check_limit = [&](double count, std::string_view unit, double limit) {
    if (count <= limit) return;
    fail_at(axes.problem.location,
            "the experiment has {:.9g} {} before 'where'; the maximum is {:.9g}, so shorten an "
            "axis or split the file",
            count, unit, limit);
  };
  check_limit(workload_count * tuning_count * launch_count, "cases", limits::max_points);
  check_limit(workload_count, "workloads",
              experiment.search ? double{limits::max_search_workloads} : double{limits::max_cases});
  check_limit(launch_count, "launch shapes", limits::max_cases);
  mark_duplicate_launches(space.variants);
  space.search = experiment.search;
  space.max_solver_steps = workload_count * tuning_count * launch_count <= limits::max_cases
                               ? INT64_MAX
                               : limits::max_solver_steps;
  space.variant_offsets.push_back(0);
  for (const auto& variant : space.variants) {
    space.variant_offsets.push_back(space.variant_offsets.back() +
                                    tuning_point_count * variant.is_duplicate.size());
  }

  if (size_points) {
    std::ranges::copy(std::views::join(*size_points), std::back_inserter(space.size_values));
  } else {
    for (const auto& grid : axes.sizes)
      append_size_points(grid, space.problem.sizes, space.size_values);
  }
  std::vector<std::uint32_t> size_indices(static_cast<std::size_t>(size_count));
  std::ranges::iota(size_indices, 0);
  remove_duplicates(
      size_indices, [&](auto index) { return space.get_size_point(index); },
      std::ranges::lexicographical_compare);

  list_points(space, size_indices, static_cast<std::size_t>(data_count), size_points.has_value());
  space.unreferenced_params = find_unreferenced_params(space, experiment.other_device_axes.get());
  const search_space result(std::make_shared<const search_space::storage>(std::move(space)));
  return size_points && result.is_lazy() ? sample_cases(result) : result;
}

}  // namespace klab
