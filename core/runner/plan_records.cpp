// Converts a prepared experiment to the journal's records.

#include <set>

#include "base/hash.hpp"
#include "base/strings.hpp"
#include "runner/preparation.hpp"

namespace klab {

case_record make_case_record(const search_space& space, std::size_t index) {
  const auto values = space.get_axis_values(index);
  return {.id = space.get_case_id(index),
          .position = static_cast<std::int64_t>(index),
          .variant = space.get_variant_name(index),
          .values = {values.begin(), values.end()},
          .block = space.get_launch_text(index, block_key),
          .grid = space.get_launch_text(index, grid_key),
          .shared_bytes = space.get_launch_text(index, shared_bytes_key),
          .expect = space.get_expected_status(index)};
}

experiment_record make_experiment_record(const prepared_experiment& prepared,
                                         const case_selection& selection) {
  const auto& spec = prepared.spec;
  const auto& space = prepared.space;
  std::string variants;  // a glob makes them depend on more than the text
  const auto listed_cases = space.list_cases();
  for (const auto index : listed_cases) {
    if (space.get_workload_index(index) > 0) break;
    variants += space.get_case_id(index);
  }
  experiment_record record{
      .name = spec.name,
      .question = spec.question,
      .problem = spec.problem,
      .file = spec.file,
      .text = spec.bytes,
      .overrides = selection.overrides,
      .size_names = space.get_size_names(),
      .param_names = space.get_param_names(),
      .input_names = space.get_input_names(),
      .baseline = spec.baseline,
      .cache = spec.settings.warm_cache ? "warm" : "cold",
      .seed = spec.settings.seed,
      .total_cases = space.is_lazy() ? 0 : std::ssize(listed_cases),
      .identity = compute_digest({spec.bytes, join(selection.overrides, "\n"), variants,
                                  space.get_case_id(listed_cases.back())})};
  auto& plugin_paths = record.plugin_paths.emplace();
  for (const auto& path : selection.plugins) plugin_paths.push_back(fs::absolute(path));
  for (const auto& path : get_plugin_search_path()) plugin_paths.push_back(fs::absolute(path));
  record.checked_plugin = prepared.checked_plugin;
  const auto& problems = prepared.plugins.get_problems();
  const auto& declared =
      std::ranges::find(problems, spec.problem, &problem_descriptor::name)->params;
  std::erase_if(record.problem_params.emplace(record.param_names),
                [&](const std::string& name) { return !std::ranges::contains(declared, name); });
  if (space.is_lazy()) {
    std::set<std::string_view> names;
    for (const auto index : listed_cases) names.insert(space.get_variant_name(index));
    record.search = {std::string(strategy_names.at(std::to_underlying(spec.search->strategy))),
                     spec.search->objective, std::ssize(names)};
    return record;
  }
  record.cases.reserve(prepared.case_indices.size());
  for (const auto index : prepared.case_indices)
    record.cases.push_back(make_case_record(space, index));
  return record;
}

}  // namespace klab
