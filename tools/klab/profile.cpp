#include <spdlog/spdlog.h>
#include <map>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "model/metric_names.hpp"
#include "options.hpp"
#include "output.hpp"
#include "recorded_plan.hpp"
#include "report/disassembly.hpp"
#include "report/terminal.hpp"
#include "report/writers.hpp"
#include "results/journal.hpp"
#include "runner/search_pass.hpp"

namespace klab::cli {
namespace {

constexpr auto metrics_override = "metrics=[memory, execution, utilization]";

/// Whether the result of `row` lacks counts that another run could add.
bool lacks_profile(const result_row& row) {
  if (row.get_status() != case_status::pass) return false;
  if (row.is_emulated()) return !row.result->profile;
  return !find_metric(*row.result, metric_names::dram_utilization) ||
         !find_metric(*row.result, metric_names::achieved_occupancy) ||
         !find_metric(*row.result, metric_names::bank_conflicts);
}

/// cuobjdump's listing of the kernels of `row`, for `option`: -ptx or -sass.
std::string disassemble_case(const run_record& run, const result_row& row, const char* option) {
  const auto cuobjdump =
      find_program(find_compiler(device_kind::cuda).parent_path() / "cuobjdump").or_else([] {
        return find_program("cuobjdump");
      });
  if (!cuobjdump)
    throw machine_error("cannot find cuobjdump, of the CUDA Toolkit, beside nvcc or on PATH");
  const build_target target{.kind = device_kind::cuda,
                            .compute_capability = row.machine->device.compute_capability,
                            .keeps_ptx = true};
  build_pool builds;
  const auto resolved =
      resolve_recorded_case(run, *row.experiment, *row.record, row.is_emulated(), target, builds);
  if (resolved.known_result) throw machine_error(resolved.known_result->message);
  const auto dump = run_command({{*cuobjdump, option, resolved.worker_job.variant_library}});
  if (dump.output.empty()) throw machine_error("cuobjdump printed no code: " + dump.errors);
  return select_kernel_code(dump.output, row.result->profile.value_or(case_profile{}).kernels);
}

/// Of a search's `rows`, keeps each workload's winner or else its fastest pass.
void keep_best_rows(std::vector<result_row>& rows) {
  std::map<std::uint32_t, result_row> best_rows;
  for (const auto& row : rows) {
    if (!row.timing) continue;
    auto& best = best_rows.try_emplace(row.group, row).first->second;
    if (!best.fastest && (row.fastest || row.get_ranking_us() < best.get_ranking_us())) best = row;
  }
  const auto kept = best_rows | std::views::values;
  if (!kept.empty()) rows.assign(kept.begin(), kept.end());
}

/// Makes a search into a sweep of the cases of `rows`.
void isolate_rows(prepared_experiment& experiment, std::span<const result_row> rows) {
  std::set<std::size_t> indices;
  for (const auto& row : rows) {
    auto record = *row.record;
    if (!experiment.space.is_lazy() || !relocate_case(experiment, *row.experiment, record))
      throw input_error(
          fmt::format("{} no longer has the case {}", row.experiment->file, record.id));
    indices.insert(record.position);
  }
  experiment.space = experiment.space.select_cases(std::vector(indices.begin(), indices.end()));
  experiment.spec.search.reset();
  experiment.case_indices = experiment.space.list_cases();
}

class profile_command final : public subcommand {
 public:
  explicit profile_command(CLI::App& parser) {
    add_positional(parser, "FILE|DIR", input_, "An experiment file, or a results directory");
    auto* selector =
        parser.add_option("CASE", selector_, "A variant's name, or a case id or a prefix of one");
    selector->type_name("");
    add_device_option(parser, device_, "auto, cpu, cuda or cuda:N; for DIR, the kind that it used");
    add_repeatable_option(parser, "--set", overrides_, "Override a key of the experiment")
        ->type_name("KEY=VALUE");
    add_plugins_option(parser, plugins_);
    add_out_option(parser, output_directory_,
                   "Keep new results and their report in this directory");
    parser.add_flag("--ptx", prints_ptx_, "Print the case's PTX too")->needs(selector);
    parser.add_flag("--sass", prints_sass_, "Print the case's machine code too")->needs(selector);
  }

  int run() override {
    int exit_code = 0;
    if (fs::is_directory(input_)) {
      const auto run = read_results(input_);
      for (const auto& experiment : run.experiments) {
        for (const auto& record : experiment.cases)
          selects_variant_ |= record.variant.str() == selector_;
      }
      for (const auto& experiment : run.experiments)
        exit_code = std::max(exit_code, profile_recorded(run, experiment));
    } else {
      exit_code = profile_file({.files = {input_}, .device = "auto"}, {}, {});
    }
    if (selected_count_ > 0) return exit_code;
    throw input_error(
        fmt::format("no case has the variant '{0}', or an id that starts with '{0}'", selector_));
  }

 private:
  /// A variant's name, such as `a` or `1`, may also be a prefix of other cases' ids.
  bool is_selected(const std::string& id, const std::string& variant) const {
    return selects_variant_ ? variant == selector_ : id.starts_with(selector_);
  }

  std::vector<result_row> select_rows(const run_record& run, const experiment_record& experiment) {
    auto rows = make_rows(run, experiment);
    std::erase_if(rows, [&](auto& row) { return !is_selected(row.record->id, row.get_variant()); });
    if (experiment.search) keep_best_rows(rows);
    return rows;
  }

  void print_rows(const run_record& run, const std::vector<result_row>& rows) {
    selected_count_ += rows.size();
    const bool is_detailed = !selector_.empty() || rows.size() == 1;
    for (const auto& row : rows) {
      write_stdout(format_profile(row, is_detailed, get_stdout_markup()));
      if (!row.record->stored) continue;
      if (prints_ptx_) print_escaped(disassemble_case(run, row, "-ptx"));
      if (prints_sass_) print_escaped(disassemble_case(run, row, "-sass"));
    }
    if (rows.empty()) return;
    const auto print_note = [](std::string_view note) {
      write_stdout(format_paragraph(note, get_stdout_markup(), color::dim));
    };
    if (rows.front().is_emulated())
      print_note("The CPU device counts memory accesses only; the other limits need a GPU.");
    if (!is_detailed) print_note("Add a variant's name for its counts by source line.");
  }

  /// Prints the stored counts, or runs the experiment's selected cases again if some lack them.
  int profile_recorded(const run_record& run, const experiment_record& experiment) {
    const auto rows = select_rows(run, experiment);
    const bool is_changed = !device_.empty() || !overrides_.empty() || !output_directory_.empty();
    if (rows.empty() || (run.timed && !is_changed && std::ranges::none_of(rows, lacks_profile))) {
      print_rows(run, rows);
      return std::ranges::any_of(rows, &result_row::has_failed) ? 1 : 0;
    }
    if (experiment.file.empty())
      throw input_error(fmt::format("'{}' has no counts, and no experiment file", experiment.name));
    spdlog::info("running {} again for its counts", escape_control_characters(experiment.file));
    const bool ran_on_cpu = !run.machines.empty() && run.machines.front().device.is_emulated();
    const case_selection cases{
        .files = {experiment.file},
        .plugins = experiment.plugin_paths.value_or(std::vector<std::string>()),
        .overrides = experiment.overrides,
        .device = ran_on_cpu ? "cpu" : "cuda"};
    const fs::path subdirectory =
        run.experiments.size() > 1 ? fs::path(get_csv_name(experiment)).stem() : "";
    return profile_file(cases, experiment.search ? std::span(rows) : std::span<const result_row>(),
                        subdirectory);
  }

  void select_cases(prepared_experiment& experiment) {
    const auto& space = experiment.space;
    if (space.is_lazy()) {
      throw input_error(fmt::format(
          "{} has a search; run it with klab tune, then profile its results directory", input_));
    }
    for (const auto index : experiment.case_indices)
      selects_variant_ |= space.get_variant_name(index) == selector_;
    std::erase_if(experiment.case_indices, [&](std::size_t index) {
      return !is_selected(space.get_case_id(index), space.get_variant_name(index));
    });
  }

  /// Runs the selected cases or, of a search, `searched_rows`. One of several runs keeps its
  /// results in its own `subdirectory` of --out.
  int profile_file(case_selection cases, std::span<const result_row> searched_rows,
                   const fs::path& subdirectory) {
    cases.plugins.insert(cases.plugins.end(), plugins_.begin(), plugins_.end());
    cases.overrides.emplace_back(metrics_override);
    cases.overrides.insert(cases.overrides.end(), overrides_.begin(), overrides_.end());
    if (!device_.empty()) cases.device = device_;
    const temporary_directory temporary;
    const bool keeps_results = !output_directory_.empty();
    const run_request request{
        .cases = std::move(cases),
        .output_directory = keeps_results ? output_directory_ / subdirectory : temporary.path(),
        .command = get_command_line(),
        .narrow_experiment = [&](prepared_experiment& experiment) {
          searched_rows.empty() ? select_cases(experiment)
                                : isolate_rows(experiment, searched_rows);
        }};
    return run_with_progress(request, [&](const run_record& run, const fs::path& directory) {
      if (keeps_results) write_csvs(directory, run);
      const auto report = keeps_results ? write_report(directory, run) : fs::path();
      print_rows(run, select_rows(run, run.experiments.front()));
      if (keeps_results) print_escaped(fmt::format("Report: {}\n", report.string()));
    });
  }

  std::string input_, selector_, device_, output_directory_;
  std::vector<std::string> overrides_, plugins_;
  bool prints_ptx_ = false, prints_sass_ = false, selects_variant_ = false;
  std::size_t selected_count_ = 0;
};

}  // namespace

std::unique_ptr<subcommand> make_profile(CLI::App& parser) {
  return std::make_unique<profile_command>(parser);
}

}  // namespace klab::cli
