#include "results/rows.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/strings.hpp"
#include "model/case_title.hpp"
#include "results/speedup.hpp"
#include "results/winners.hpp"
#include "results/workload.hpp"

namespace klab {
namespace {

/// The error that replaces each pass of `experiment`, if it has a param that no case read. Null
/// while a case lacks a result. It is derived, not stored: an edit of one variant can make it
/// false.
std::shared_ptr<const case_result> find_unread_param_error(const experiment_record& experiment) {
  const auto& cases = experiment.cases;
  if (cases.empty() || std::ssize(cases) < experiment.total_cases) return nullptr;
  if (experiment.search) {  // a variant that has not been tried may read the param
    std::set<std::string_view> variants;
    for (const auto& record : cases) variants.insert(record.variant.str());
    if (std::ssize(variants) < experiment.search->variant_count) return nullptr;
  }
  const auto name = std::ranges::find_if(experiment.param_names, [&](const std::string& param) {
    return std::ranges::all_of(cases, [&](const case_record& record) {
      return record.stored && std::ranges::contains(record.stored->result.unread_params, param);
    });
  });
  if (name == experiment.param_names.end()) return nullptr;
  return std::make_shared<const case_result>(
      case_status::launch_error,
      fmt::format(
          "no variant reads the param '{}'; use it in a variant or in 'launch', or remove it",
          *name));
}

result_row make_untimed_row(const run_record& run, const experiment_record& experiment,
                            const case_record& record,
                            const std::shared_ptr<const case_result>& error) {
  static const machine_record no_machine;
  static const case_result no_result;
  if (!record.stored) return {&experiment, &record, &no_machine, &no_result};
  result_row row{&experiment, &record, &run.machines.at(record.stored->machine),
                 &record.stored->result};
  if (error && row.get_status() == case_status::pass) row.result = (row.replacement = error).get();
  return row;
}

/// Sets each row's `group`, and returns the group count.
std::size_t assign_groups(const experiment_record& experiment, std::vector<result_row>& rows) {
  const auto problem_params = get_problem_params(experiment);
  std::vector<bool> is_workload_axis(experiment.size_names.size(), true);
  for (const auto& name : experiment.param_names) {
    is_workload_axis.push_back(std::ranges::contains(problem_params, name));
  }
  is_workload_axis.resize(is_workload_axis.size() + experiment.input_names.size(), true);
  std::map<std::string, std::uint32_t> groups;
  std::string key;
  for (auto& row : rows) {
    key = row.machine->device.name;
    for (std::size_t i = 0; i < row.record->values.size(); ++i) {
      if (is_workload_axis[i]) (key += '\0') += row.record->values[i].str();
    }
    row.group = groups.try_emplace(key, groups.size()).first->second;
  }
  return groups.size();
}

}  // namespace

std::string format_case_title(const experiment_record& experiment, const case_record& record) {
  auto title = experiment.name + '/' + record.variant.str();
  const auto names = get_axis_names(experiment);
  for (const auto& [name, value] : std::views::zip(names, record.values)) {
    append_axis(title, name, value.str());
  }
  append_axis(title, "block", record.block.str());
  append_axis(title, "grid", record.grid.str());
  append_axis(title, "shared_bytes", record.shared_bytes.str());
  return title;
}

std::vector<result_row> make_rows(const run_record& run, const experiment_record& experiment) {
  std::vector<result_row> rows;
  rows.reserve(experiment.cases.size());
  const auto error = find_unread_param_error(experiment);
  for (const auto& record : experiment.cases) {
    rows.push_back(make_untimed_row(run, experiment, record, error));
    if (record.stored && !error) rows.back().timing = get_timing(*record.stored);
  }
  compare_rows(rows, assign_groups(experiment, rows));
  if (experiment.search) mark_search_winners(*experiment.search, rows);
  return rows;
}

std::vector<std::string> get_axis_names(const experiment_record& experiment) {
  auto names = experiment.size_names;
  names.insert(names.end(), experiment.param_names.begin(), experiment.param_names.end());
  names.insert(names.end(), experiment.input_names.begin(), experiment.input_names.end());
  return names;
}

void status_counts::add_row(const result_row& row) {
  switch (row.get_status()) {
    case case_status::skipped: ++skipped; break;
    case case_status::machine_error: ++machine_errors; break;
    case case_status::not_run: ++not_run; break;
    case case_status::pass: ++(row.has_failed() ? failed : passed); break;
    default: ++(row.has_failed() ? failed : expected_failures);
  }
}

std::int64_t status_counts::get_total() const {
  return passed + expected_failures + failed + skipped + machine_errors + not_run;
}

std::string status_counts::format_summary() const {
  return format_case_counts({{passed, "passed"},
                             {expected_failures, "failed as expected"},
                             {failed, "failed"},
                             {skipped, "skipped"},
                             {machine_errors, "with a machine error"},
                             {not_run, "not run"}}) +
         (unfinished_searches > 0 ? "; the search is unfinished" : "");
}

std::string format_case_counts(
    const std::vector<std::pair<std::int64_t, std::string_view>>& counts) {
  std::vector<std::string> parts;
  std::int64_t total = 0;
  for (const auto& [count, label] : counts) {
    total += count;
    if (count > 0) parts.push_back(fmt::format("{} {}", count, label));
  }
  if (total == 0) return "no cases";
  return fmt::format("{} case{}: {}", total, total == 1 ? "" : "s", join(parts, ", "));
}

status_counts count_statuses(const run_record& run) {
  status_counts counts;
  for (const auto& experiment : run.experiments) {
    counts.not_run += experiment.missing_case_count;
    counts.unfinished_searches += experiment.search && !experiment.search->is_finished;
    const auto error = find_unread_param_error(experiment);
    for (const auto& record : experiment.cases) {
      counts.add_row(make_untimed_row(run, experiment, record, error));
    }
  }
  return counts;
}

int get_exit_code(const run_record& run) {
  const auto counts = count_statuses(run);
  // A shard may have no cases, which is not an error.
  const bool all_skipped = counts.skipped > 0 && counts.skipped == counts.get_total();
  if (counts.machine_errors > 0 || counts.not_run > 0 || counts.unfinished_searches > 0 ||
      all_skipped)
    return 3;
  return counts.failed > 0 ? 1 : 0;
}

}  // namespace klab
