#include "runner/job_resolver.hpp"

#include <poll.h>
#include <algorithm>
#include <ranges>

#include "compiler/python.hpp"
#include "compiler/trial_build.hpp"
#include "runner/interruption.hpp"

namespace klab {
namespace {

bool is_ready(const std::shared_future<build_result>& build) {
  return build.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// Null while `request` is being built, which the first call starts.
const build_result* find_build(build_pool& builds, const build_request& request) {
  const auto build = builds.submit(request);
  return is_ready(build) ? &build.get() : nullptr;
}

/// Only a full build can supply them.
bool needs_default_arguments(const build_result& library, const case_spec& spec) {
  const auto takes_arguments = [](const compiled_kernel& kernel, const kernel_call& call) {
    return kernel.parameters.size() == call.args.size();
  };
  const auto& kernels = library.compiled_kernels;
  return !kernels.empty() && !std::ranges::equal(kernels, spec.bare->calls, takes_arguments);
}

}  // namespace

const plugin_catalog::problem& job_resolver::get_problem(case_ref reference) const {
  const auto& experiment = experiments_[reference.experiment_index];
  return experiment.plugins.at(experiment.spec.problem);
}

job job_resolver::make_job(case_ref reference) const {
  const auto& experiment = experiments_[reference.experiment_index];
  job made{.spec = experiment.space.get_case(reference.case_index),
           .problem_library = get_problem(reference).plugin->get_load_path(),
           .pass = pass_};
  if (experiment.spec.declaration) made.declaration = *experiment.spec.declaration;
  return made;
}

std::vector<job> job_resolver::make_prefetch_jobs(const std::deque<case_ref>& cases) const {
  constexpr std::size_t max_dataset_count = 32;
  const auto have_same_dataset = [&](case_ref a, case_ref b) {
    const auto& space = experiments_[a.experiment_index].space;
    return a.experiment_index == b.experiment_index &&
           space.get_workload_index(a.case_index) == space.get_workload_index(b.case_index);
  };
  std::vector<job> jobs;
  for (const auto group :
       cases | std::views::chunk_by(have_same_dataset) | std::views::take(max_dataset_count)) {
    auto next = make_job(group.front());
    // A C reference is not built yet.
    if (!next.declaration || !next.declaration->reference.host_function)
      jobs.push_back(std::move(next));
  }
  return jobs;
}

bool job_resolver::have_same_sizes(case_ref a, case_ref b) const {
  const auto& space = experiments_[a.experiment_index].space;
  return a.experiment_index == b.experiment_index &&
         space.get_sizes(a.case_index) == space.get_sizes(b.case_index);
}

/// AddressSanitizer must be compiled in. compute-sanitizer takes any library, but misses the races
/// of atomics unless it is built for that; a whole lab would take too long to build.
std::optional<build_request> job_resolver::make_instrumented_request(const case_spec& spec,
                                                                     const plugin_file& plugin,
                                                                     build_target target) {
  if (!pass_.instrumented || (!spec.bare && plugin.sources.empty())) return std::nullopt;
  target.sanitize = true;
  auto request = spec.bare ? make_bare_request(*spec.bare, target)
                           : make_plugin_request(plugin.sources, target, plugin.options);
  if (target.kind == device_kind::cpu) return request;
  if (!spec.bare && !plugin.request) return std::nullopt;
  auto plain_request = request;
  plain_request.target.sanitize = false;
  const auto inputs = builds_.get_input_files(plain_request);
  const auto [entry, is_new] = has_atomics_.try_emplace(inputs->source_hash);
  if (is_new) {
    entry->second = std::ranges::any_of(inputs->user_files, [](const fs::path& file) {
      return fs::is_regular_file(file) && read_file(file).contains("atomic");
    });
  }
  return entry->second ? std::optional(std::move(request)) : std::nullopt;
}

void job_resolver::resolve_python_job(resolved_job& resolved, device_kind kind) {
  auto& variant = *resolved.worker_job.spec.python;
  const auto& source = python_sources_.get_source(variant.file);
  variant.text = source.text;
  resolved.worker_job.variant_library.clear();
  resolved.compiler.clear();
  resolved.plugin_hash = source.hash;
  const auto skip = [&](std::string reason) {
    resolved.known_result = {case_status::skipped, std::move(reason)};
  };
  if (kind == device_kind::cpu && !variant.uses_host_memory) {
    skip("a Python variant needs a GPU, unless it has 'memory: host'");
  } else if (kind == device_kind::cpu &&
             (pass_.instrumented || pass_.mode == execution_mode::analyze)) {
    skip("the CPU device cannot instrument a Python variant");
  } else if (!find_python_interpreter()) {
    skip(describe_missing_interpreter());
  }
}

std::optional<resolved_job> job_resolver::resolve(case_ref reference, const build_target& target) {
  const auto& problem = experiments_[reference.experiment_index].spec.declaration;
  if (!problem || !problem->reference.host_function || !compares_outputs(pass_.mode))
    return resolve_variant(reference, target);
  const auto* library =
      find_build(builds_, make_bare_request(*problem->reference.host_function, target));
  auto resolved = resolve_variant(reference, target);
  if (!resolved || !library) return std::nullopt;
  resolved->worker_job.problem_library = library->library;
  if (library->status == case_status::build_error) {
    resolved->known_result = {case_status::not_run,
                              "the reference does not compile: " + library->message};
  } else if (library->status != case_status::pass) {
    resolved->known_result = {library->status, library->message};
  }
  return resolved;
}

std::optional<resolved_job> job_resolver::resolve_variant(case_ref reference,
                                                          const build_target& target) {
  resolved_job resolved{make_job(reference)};
  const auto& spec = resolved.worker_job.spec;
  const auto& problem = get_problem(reference);
  const auto* variant_plugin =
      spec.bare || spec.python ? problem.plugin : problem.variant_plugins.at(spec.variant);
  resolved.worker_job.variant_library = variant_plugin->get_load_path();
  resolved.compiler = variant_plugin->compiler;
  resolved.plugin_hash = variant_plugin->hash;
  for (const auto* plugin : {problem.plugin, variant_plugin}) {
    if (!plugin->skip_reason.empty())
      resolved.known_result = {case_status::skipped, plugin->skip_reason};
  }
  if (!variant_plugin->build_error.empty())
    resolved.known_result = {case_status::build_error, variant_plugin->build_error};
  if (!spec.skip_reason.empty()) resolved.known_result = {case_status::skipped, spec.skip_reason};
  if (spec.python && !resolved.known_result) resolve_python_job(resolved, target.kind);
  if (spec.python || resolved.known_result) return resolved;
  return attach_library(resolved, *variant_plugin, target) ? std::optional(std::move(resolved))
                                                           : std::nullopt;
}

bool job_resolver::attach_library(resolved_job& resolved, const plugin_file& plugin,
                                  const build_target& target) {
  const auto& spec = resolved.worker_job.spec;
  const bool for_gpu = target.kind == device_kind::cuda;
  auto request = make_instrumented_request(spec, plugin, target);
  if (request && for_gpu) {
    const auto* library = find_build(builds_, *request);
    if (!library) return false;
    if (library->status != case_status::pass) request.reset();  // klab's macros may be to blame
  }
  if (!request && spec.bare) {
    request = make_bare_request(*spec.bare, target);
    request->prefers_cubin = pass_.is_trial && for_gpu && can_use_cubin(*spec.bare);
  }
  if (!request) {
    if (pass_.instrumented && !for_gpu) {
      resolved.known_result = {case_status::skipped,
                               "AddressSanitizer needs the source of " + plugin.origin.string()};
    }
    return true;
  }
  const auto* library = find_build(builds_, *request);
  if (library && needs_default_arguments(*library, spec)) {
    request->prefers_cubin = false;
    library = find_build(builds_, *request);
  }
  if (!library) return false;
  resolved.worker_job.variant_library = library->library;
  resolved.worker_job.compiled_kernels = library->compiled_kernels;
  resolved.plugin_hash = library->hash;
  if (library->status != case_status::pass)
    resolved.known_result = {library->status, library->message};
  return true;
}

std::vector<fs::path> job_resolver::get_source_files(const case_spec& spec, case_ref reference,
                                                     const build_target& target) {
  if (spec.python) return {spec.python->file};
  if (spec.bare) return builds_.get_input_files(make_bare_request(*spec.bare, target))->user_files;
  const auto* plugin = get_problem(reference).variant_plugins.at(spec.variant);
  return plugin->request ? builds_.get_input_files(*plugin->request)->user_files : plugin->sources;
}

std::optional<resolved_job> job_resolver::wait_for_job(case_ref reference,
                                                       const build_target& target) {
  for (;;) {
    builds_.reset_finished_signal();
    auto resolved = resolve(reference, target);
    if (resolved || interruption::get_signal() != 0) return resolved;
    std::array<pollfd, 2> sources{
        {{interruption::get_descriptor(), POLLIN}, {builds_.finished_signal(), POLLIN}}};
    ::poll(sources.data(), sources.size(), -1);
  }
}

}  // namespace klab
