// The hashes by which --resume and merge tell whether a stored result is stale.

#include "base/hash.hpp"
#include "model/json.hpp"
#include "runner/declared_problems.hpp"
#include "runner/job_resolver.hpp"
#include "toolchain_config.hpp"

namespace klab {

case_hashes job_resolver::get_hashes(const case_spec& spec, case_ref reference,
                                     const build_target& target) {
  const auto& problem = get_problem(reference);
  // The fingerprint covers only what all the variant's cases share, so that a million results hold
  // a few distinct ones. The case id covers the rest.
  case_spec shared{.zero = spec.zero,
                   .destroys = spec.destroys,
                   .fills = spec.fills,
                   .size_multiples = spec.size_multiples,
                   .settings = spec.settings};
  case_hashes hashes;
  if (spec.bare) {
    const auto inputs = builds_.get_input_files(make_bare_request(*spec.bare, target));
    hashes = {inputs->hash, inputs->source_hash, inputs->input_hashes};
    shared.bare = spec.bare;
    shared.bare->source.clear();  // `inputs` covers the contents, whatever their paths
    shared.bare->include_directories.clear();
    for (auto& call : shared.bare->calls) call.args_location.clear();
  } else if (spec.python) {
    const auto& hash = python_sources_.get_source(spec.python->file).hash;
    hashes = {hash, hash};
    shared.python = {{}, spec.python->function, spec.python->uses_host_memory};
  } else {
    const auto* plugin = problem.variant_plugins.at(spec.variant);
    hashes = {plugin->fingerprint, plugin->source_hash, plugin->input_hashes};
  }
  const auto data =
      get_problem_hashes(experiments_[reference.experiment_index].spec, spec, target, builds_);
  hashes.fingerprint = compute_digest(
      {build_config::version, pass_.mode == execution_mode::run ? "run" : "check",
       problem.plugin->fingerprint + data.fingerprint, hashes.fingerprint, to_json_text(shared)});
  hashes.problem_inputs = problem.plugin->input_hashes;
  if (!hashes.problem_inputs.empty() && !data.input_hashes.empty()) hashes.problem_inputs += ' ';
  hashes.problem_inputs += data.input_hashes;
  return hashes;
}

}  // namespace klab
