// Converts between the points of a search space, their indices, and recorded cases.

#include <algorithm>
#include <ranges>

#include "search/bare_variant.hpp"
#include "search/file_sizes.hpp"

namespace klab {

std::size_t search_space::storage::get_tuning_stride(std::size_t param) const {
  std::size_t stride = 1;
  for (auto i = param + 1; i < axes->params.size(); ++i)
    stride *= is_problem_param[i] ? 1 : axes->params[i].size();
  return stride;
}

std::size_t search_space::storage::encode_point(const search_point& point) const {
  return point.workload * variant_offsets.back() + variant_offsets[point.variant] +
         point.tuning * variants[point.variant].is_duplicate.size() + point.launch;
}

search_point search_space::storage::get_point(std::size_t case_index) const {
  if (!search) return points.at(case_index);
  auto offset = pop_digit(case_index, variant_offsets.back());
  auto point = workloads.at(case_index);
  point.variant = std::ranges::upper_bound(variant_offsets, offset) - variant_offsets.begin() - 1;
  offset -= variant_offsets[point.variant];
  point.launch = pop_digit(offset, variants[point.variant].is_duplicate.size());
  point.tuning = offset;
  return point;
}

bool search_space::storage::is_supported(const search_point& point) const {
  const auto& config = *variants[point.variant].config;
  if (config.size_multiples.empty()) return true;
  point_evaluator evaluator(*this, point);
  return check_size_multiples(config, evaluator).empty();
}

bool search_space::storage::contains(const search_point& point) const try {
  return !variants[point.variant].is_duplicate[point.launch] &&
         !point_evaluator(*this, point).find_violation(point) && is_supported(point);
} catch (const located_error&) {
  return false;
}

std::vector<std::size_t> search_space::list_cases() const {
  std::vector<std::size_t> indices(size());
  for (std::size_t i = 0; i < indices.size(); ++i)
    indices[i] = is_lazy() ? space_->encode_point(space_->points[i]) : i;
  return indices;
}

std::optional<std::size_t> search_space::find_case(const std::string& id,
                                                   const std::string& variant,
                                                   const named_values<std::string>& values) const {
  const auto find_value = [&](const std::string& name) {
    const auto entry = std::ranges::find(values, name, &std::pair<std::string, std::string>::first);
    return entry == values.end() ? "" : entry->second;
  };
  search_point point;
  for (const auto& [index, param] : std::views::enumerate(space_->axes->params)) {
    if (space_->is_problem_param[index]) continue;
    const auto digits = std::views::iota(0UZ, param.size());
    const auto digit = std::ranges::find(digits, find_value(param.name.value),
                                         [&](std::size_t i) { return param.get_text(i); });
    if (digit == digits.end()) return std::nullopt;
    point.tuning = point.tuning * param.size() + *digit;
  }
  size_point sizes;
  for (const auto& name : get_size_names())
    sizes.push_back(std::strtoll(find_value(name).c_str(), nullptr, 10));
  for (const auto& workload : space_->workloads) {
    if (!std::ranges::equal(space_->get_size_point(workload.sizes), sizes)) continue;
    point = {workload.workload, workload.sizes, workload.data, 0, point.tuning};
    for (; point.variant < space_->variants.size(); ++point.variant) {
      const auto& entry = space_->variants[point.variant];
      if (entry.name.value != variant) continue;
      for (point.launch = 0; point.launch < entry.is_duplicate.size(); ++point.launch) {
        const auto index = space_->encode_point(point);
        if (get_case_id(index) == id && space_->contains(point)) return index;
      }
    }
  }
  return std::nullopt;
}

search_space search_space::select_cases(std::span<const std::size_t> indices) const {
  auto selected = std::make_shared<storage>(*space_);
  selected->search.reset();
  selected->workloads.clear();
  selected->points.clear();
  for (const auto index : indices) selected->points.push_back(space_->get_point(index));
  return search_space(std::move(selected));
}

search_space search_space::isolate_case(std::size_t index, const size_point& sizes) const {
  auto point = space_->get_point(index);
  point.workload = point.sizes = 0;
  auto isolated = std::make_shared<storage>(*space_);
  isolated->search.reset();
  isolated->size_values = sizes;
  auto axes = *space_->axes;
  if (!fits_input_files(space_->problem, axes, sizes,
                        point_evaluator(*isolated, point).input_indices)) {
    for (auto& input : axes.inputs) {
      for (auto& values : input.values | std::views::values) {
        if (values.type == distribution::kind::file) values = {};
      }
    }
    isolated->axes = std::make_shared<const experiment_axes>(std::move(axes));
  }
  isolated->workloads = std::vector<search_point>();
  isolated->points = std::vector(isolated->contains(point) ? 1 : 0, point);
  return search_space(std::move(isolated));
}

}  // namespace klab
