#include "runner/preparation.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "model/lexical.hpp"
#include "plugin/declared_layout.hpp"
#include "runner/declared_problems.hpp"
#include "runner/listed_variants.hpp"
#include "search/file_sizes.hpp"

namespace klab {
namespace {

bool is_plugin(const fs::path& file) {
  return file.extension() == ".cu" || file.extension() == ".so";
}

std::vector<const plugin_file*> collect_plugins(plugin_locator& plugins,
                                                std::vector<fs::path> paths,
                                                const plugin_option_map& options = {}) {
  for (auto& path : get_plugin_search_path()) paths.push_back(std::move(path));
  auto files = plugins.get_shipped_plugins();
  for (const auto* plugin : plugins.get_plugins(paths, options)) files.push_back(plugin);
  return files;
}

/// The problem's edge-case sizes, then the experiment's: all of them if --set gave them.
std::vector<size_point> get_check_sizes(const experiment_spec& spec, const plugin_catalog& plugins,
                                        const std::vector<std::string>& overrides, bool for_cpu) {
  constexpr std::size_t max_own_count = 256;
  const auto& problem = plugins.at(spec.problem);
  auto points =
      round_to_size_multiples(spec, plugins.get_problems(), problem.description->edge_case_sizes);
  points = fix_file_sizes(spec, plugins.get_problems(), std::move(points));
  const bool is_required = std::ranges::any_of(overrides, [](const std::string& text) {
    return trim_whitespace(std::string_view(text).substr(0, text.find_first_of(".="))) == "sizes";
  });
  auto own_points = get_size_points(spec, plugins.get_problems(), is_required);
  std::erase_if(own_points,
                [&](const size_point& point) { return std::ranges::contains(points, point); });
  if (const auto own_count = own_points.size(); !is_required && own_count > 0) {
    own_points.resize(std::min(own_count, max_own_count));
    own_points =
        spec.declaration
            ? select_affordable_sizes(make_cost_function(*spec.declaration), own_points, for_cpu)
            : query_affordable_sizes(problem.plugin->library, spec.problem, own_points);
    if (own_points.size() < own_count)
      spdlog::info(
          "{}: {} of its sizes left out as too large or declined; --set sizes=... checks any size",
          spec.name, own_count - own_points.size());
  }
  points.insert(points.end(), own_points.begin(), own_points.end());
  return points;
}

prepared_experiment prepare_with_catalog(experiment_spec spec, plugin_catalog plugins,
                                         const case_selection& selection, device_kind kind) {
  add_declared_problem(spec, plugins);
  spec = apply_file_shapes(std::move(spec), plugins.get_problems());
  const bool is_known_problem =
      std::ranges::count(plugins.get_problems(), spec.problem, &problem_descriptor::name) > 0;
  auto space = selection.edge_case_sizes && is_known_problem
                   ? make_search_space(spec, plugins.get_problems(),
                                       get_check_sizes(spec, plugins, selection.overrides,
                                                       kind == device_kind::cpu))
                   : make_search_space(spec, plugins.get_problems());
  if (space.size() == 0) {
    throw input_error(fmt::format(
        "{}: no case is left at the edge-case sizes of '{}'; give the problem some with "
        "check_at, or loosen `where`",
        spec.file.string(), spec.problem));
  }
  auto indices = space.list_cases();
  return {std::move(spec), std::move(plugins), std::move(space), std::move(indices)};
}

/// An experiment for each problem that a plugin has variants of, with only those variants.
std::vector<prepared_experiment> prepare_plugin(const fs::path& file,
                                                const case_selection& selection,
                                                plugin_locator& plugins) {
  const auto* checked_plugin = plugins.get_plugins({file}).at(0);
  auto files = collect_plugins(plugins, {selection.plugins.begin(), selection.plugins.end()});
  // The source of a shipped plugin replaces it.
  std::erase_if(files, [&](const plugin_file* other) {
    return !checked_plugin->problems.empty() &&
           get_plugin_name(other->origin) == get_plugin_name(checked_plugin->origin);
  });
  files.push_back(checked_plugin);
  if (checked_plugin->variants.empty())
    throw input_error(file.string() + " has no variants to check");

  std::vector<prepared_experiment> experiments;
  for (std::set<std::string> seen; const auto& variant : checked_plugin->variants) {
    if (!seen.insert(variant.problem).second) continue;
    auto& experiment = experiments.emplace_back(
        prepare_with_catalog(make_default_experiment(variant.problem, selection.overrides),
                             plugin_catalog(files), selection, plugins.get_device_kind()));
    experiment.checked_plugin = checked_plugin->origin;
    // Several files may have variants of one problem.
    if (experiment.plugins.at(variant.problem).plugin != checked_plugin)
      experiment.spec.name += "_" + get_plugin_name(checked_plugin->origin);
    const auto& variant_plugins = experiment.plugins.at(variant.problem).variant_plugins;
    std::erase_if(experiment.case_indices, [&](std::size_t index) {
      return variant_plugins.at(experiment.space.get_variant_name(index)) != checked_plugin;
    });
  }
  return experiments;
}

}  // namespace

plugin_catalog make_catalog(plugin_locator& plugins, std::vector<fs::path> paths,
                            const plugin_option_map& options) {
  return plugin_catalog(collect_plugins(plugins, std::move(paths), options));
}

bool has_plugin_sources(const case_selection& selection) try {
  const auto any_source = [](const auto& paths) {
    return std::ranges::any_of(paths, has_plugin_source);
  };
  const auto names_source = [&](const std::string& file) {
    return is_plugin(file)
               ? has_plugin_source(file)
               : any_source(
                     read_experiment(file, {false, selection.overrides, selection.root}).plugins);
  };
  return any_source(selection.plugins) || any_source(get_plugin_search_path()) ||
         std::ranges::any_of(selection.files, names_source);
} catch (const input_error&) {
  return false;  // prepare_experiments reports it
}

prepared_experiment prepare_experiment(experiment_spec spec, const case_selection& selection,
                                       plugin_locator& plugins) {
  auto paths = spec.plugins;
  paths.insert(paths.end(), selection.plugins.begin(), selection.plugins.end());
  auto catalog = make_catalog(plugins, paths, spec.plugin_settings);
  expand_listed_variants(spec, catalog);
  return prepare_with_catalog(std::move(spec), std::move(catalog), selection,
                              plugins.get_device_kind());
}

std::vector<prepared_experiment> prepare_experiments(const case_selection& selection,
                                                     device_kind kind, plugin_locator& plugins) {
  std::vector<prepared_experiment> experiments;
  std::vector<std::string> errors;
  std::map<std::string, fs::path> files;
  const auto add = [&](prepared_experiment experiment, const fs::path& file) {
    const auto [first, is_new] = files.emplace(experiment.spec.name, file);
    if (!is_new) {
      throw input_error(fmt::format(
          "{}: an experiment called '{}' is also in {}; {}", file.string(), first->first,
          first->second.string(), is_plugin(file) ? "check them separately" : "give one a `name`"));
    }
    experiments.push_back(std::move(experiment));
  };
  for (const auto& file : selection.files) try {
      if (!is_plugin(file)) {
        const auto for_cpu = kind == device_kind::cpu;
        add(prepare_experiment(
                read_experiment(file, {for_cpu, selection.overrides, selection.root}), selection,
                plugins),
            file);
      } else if (selection.edge_case_sizes) {
        for (auto& experiment : prepare_plugin(file, selection, plugins))
          add(std::move(experiment), file);
      } else {
        throw input_error(fmt::format(
            "{} is not an experiment: name it in one, under `plugins` or `source`{}", file,
            file.ends_with(".cu") ? "; to run its main, use `klab exec " + file + "`" : ""));
      }
    } catch (const input_error& error) {
      if (std::ranges::count(errors, error.what()) == 0) errors.emplace_back(error.what());
    }
  if (!errors.empty()) throw input_error(join(errors, "\n"));
  return experiments;
}

}  // namespace klab
