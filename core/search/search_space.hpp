#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/status.hpp"
#include "experiment/experiment_spec.hpp"
#include "model/case_spec.hpp"
#include "model/problem_descriptor.hpp"

namespace klab {

/// A value for each size of a problem, in the order of problem_descriptor::sizes.
using size_point = std::vector<std::int64_t>;

/// The cases of an experiment, by index. Each is stored as a point on the experiment's axes, from
/// which the accessors compute their results. Immutable, and cheap to copy.
///
/// The space of a search is lazy: it lists only one case for each workload and variant, and an
/// index encodes a point instead of counting cases. workload_space finds the other cases.
class search_space {
 public:
  struct storage;
  explicit search_space(std::shared_ptr<const storage> space) : space_(std::move(space)) {}

  bool is_lazy() const;
  /// The number of listed cases.
  std::size_t size() const;
  /// Their indices, ascending.
  std::vector<std::size_t> list_cases() const;
  case_spec get_case(std::size_t index) const;

  // Parts of a case, for listing many cases without building each case_spec.
  std::string get_case_id(std::size_t index) const;
  const std::string& get_variant_name(std::size_t index) const;
  bool is_bare(std::size_t index) const;
  std::optional<case_status> get_expected_status(std::size_t index) const;
  size_point get_sizes(std::size_t index) const;
  /// The sizes, then the params, then the inputs, as text.
  std::vector<std::string> get_axis_values(std::size_t index) const;
  /// In canonical form: `256`, `32x8`, `auto`, `{x: tile, y: 8}`. Empty for the default.
  /// It is the first launch's value, then that of each later launch with an axis of its own:
  /// `128;32`.
  std::string get_launch_text(std::size_t index, launch_key key) const;

  /// The cases of a workload share sizes, inputs and the problem's own params, and so their data.
  /// Their indices are contiguous, and workloads are numbered from 0.
  std::size_t get_workload_index(std::size_t index) const;

  const std::vector<std::string>& get_size_names() const;
  const std::vector<std::string>& get_param_names() const;
  const std::vector<std::string>& get_input_names() const;

  /// In a lazy space, the index of the case `id`. `values` has its sizes and params as text.
  std::optional<std::size_t> find_case(const std::string& id, const std::string& variant,
                                       const named_values<std::string>& values) const;
  /// A space that is not lazy, and lists the cases at `indices`, which are ascending.
  search_space select_cases(std::span<const std::size_t> indices) const;
  /// A space whose case 0 is `index` at other sizes, with default inputs in place of files that do
  /// not fit them. It is empty if `where` or `multiple_of` excludes that case.
  search_space isolate_case(std::size_t index, const size_point& sizes) const;

  const storage& get_storage() const { return *space_; }

 private:
  std::shared_ptr<const storage> space_;
};

/// A space that is not lazy, with the cases that a random search of `lazy_space` would try.
search_space sample_cases(const search_space& lazy_space);

/// The experiment's own sizes, before `where`. Unless `is_required`, which throws input_error
/// instead, it omits grids that lack a size or that have too many points.
std::vector<size_point> get_size_points(const experiment_spec& experiment,
                                        std::span<const problem_descriptor> problems,
                                        bool is_required);

/// Validates an experiment against its problem, one of `problems`, and enumerates its cases.
/// Throws input_error, as read_experiment does.
///
/// `size_points` replace the experiment's sizes. The space can then be empty, and a launch that is
/// invalid at one of them is left for the worker to report. The space of a search then
/// lists a random sample of each workload's cases, and is not lazy.
search_space make_search_space(const experiment_spec& experiment,
                               std::span<const problem_descriptor> problems,
                               std::optional<std::span<const size_point>> size_points = {});

/// `points`, then their sizes rounded up to each `multiple_of` of the experiment's variants.
std::vector<size_point> round_to_size_multiples(const experiment_spec& experiment,
                                                std::span<const problem_descriptor> problems,
                                                const std::vector<size_point>& points);

}  // namespace klab
