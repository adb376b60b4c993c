#include "emulator/analysis/memory_map.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/analysis/segments.hpp"
#include "emulator/runtime/control.hpp"

namespace klab::emulator {
namespace {

std::uintptr_t get_distance(address_range range, std::uintptr_t address) {
  return address < range.begin ? range.begin - address
         : address < range.end ? 0
                               : address - range.end + 1;
}

}  // namespace

void memory_map::begin_launch(const launch_description& launch) {
  for (memory_region* region : launch_regions_) region->launch_hull = {};
  launch_regions_.clear();
  erase_freed_regions();
  shared_variables_.clear();
  shared_guards_.clear();
  unanalyzed_regions_.clear();
  arguments_ = launch.arguments;
  kernel_code_ = reinterpret_cast<std::uintptr_t>(launch.call.run_thread);
  dynamic_shared_.emplace(std::make_shared<const allocation>(
      allocation{.range = launch.dynamic_shared, .space = memory_space::shared}));
}

/// A scan of all regions at each launch would be quadratic in a program's allocations. So a scan
/// waits until launches and the pages of new regions have paid for it.
void memory_map::erase_freed_regions() {
  constexpr std::size_t scan_budget_per_launch = 16;
  scan_budget_ += scan_budget_per_launch;
  if (scan_budget_ < global_regions_.size()) return;
  scan_budget_ = 0;
  // Only the region still refers to an allocation that has left the registry.
  std::erase_if(global_regions_, [](auto& entry) { return entry.second.source.use_count() == 1; });
}

void memory_map::add_shared_variable(const variable_description& variable) {
  const auto begin = reinterpret_cast<std::uintptr_t>(variable.address);
  if (shared_variables_.contains(begin)) return;
  shared_variables_.try_emplace(begin, std::make_shared<const allocation>(make_variable_allocation(
                                           variable, memory_space::shared)));
}

void memory_map::add_shared_guard(address_range guard) {
  shared_guards_.try_emplace(guard.end, guard);
}

memory_region& memory_map::get_region(const std::shared_ptr<const allocation>& entry) {
  const auto [position, is_new] = global_regions_.try_emplace(entry.get(), entry);
  if (is_new) scan_budget_ += entry->range.size() / 4096;
  return position->second;
}

memory_region* memory_map::find_nearest_shared(std::uintptr_t address) {
  const auto nearest = std::ranges::min_element(shared_variables_, {}, [&](auto& entry) {
    return get_distance(entry.second.range, address);
  });
  return nearest == shared_variables_.end() ? nullptr : &nearest->second;
}

memory_region* memory_map::find_shared(address_range bytes) {
  // The mapping has room for the maximum, between inaccessible guards.
  const std::uintptr_t dynamic_begin = dynamic_shared_->range.begin;
  if (address_range{dynamic_begin - 4096, dynamic_begin + limits::shared_per_sm}.contains(
          bytes.begin))
    return &*dynamic_shared_;
  memory_region* nearest = find_nearest_shared(bytes.begin);
  if (nearest == nullptr) return nullptr;
  const auto guard = shared_guards_.upper_bound(bytes.begin);
  const bool is_in_guard = guard != shared_guards_.end() && guard->second.contains(bytes.begin);
  constexpr std::uintptr_t max_padding = 16;
  return is_in_guard || get_distance(nearest->range, bytes.begin) <= max_padding ? nearest
                                                                                 : nullptr;
}

memory_region* memory_map::resolve(address_range bytes, memory_region* previous) {
  if (memory_region* shared = find_shared(bytes)) return shared;
  if (arguments_.contains(bytes)) return &unanalyzed_regions_.emplace_back(arguments_);
  const auto [entry, gap] = find_allocation(bytes.begin);
  if (!entry) return resolve_unregistered(bytes, gap, previous);

  memory_region& region = get_region(entry);
  if (region.launch_hull.size() == 0) {
    launch_regions_.push_back(&region);
    region.launch_hull = bytes;
    region.has_test_before_atomic = false;
    constexpr std::size_t min_populated_bytes = 128 << 10;
    const std::size_t shadow_bytes = region.get_shadow_bytes();
    if (!region.has_cells() && shadow_bytes >= min_populated_bytes &&
        shadow_bytes <= populate_budget_) {
      populate_budget_ -= shadow_bytes;
      region.populate_cells();
    }
  }
  return &region;
}

memory_region* memory_map::resolve_unregistered(address_range bytes, address_range gap,
                                                memory_region* previous) {
  const auto [range, kind] = find_segment(bytes.begin, kernel_code_);
  const bool has_previous = previous != nullptr && previous->source != nullptr;
  if (kind == segment_kind::none) {
    if (is_device_heap_used) return &unanalyzed_regions_.emplace_back(gap);
    return has_previous ? previous : nullptr;
  }
  // Thread-local storage has the shared variables, and the emulator's own state.
  if (kind == segment_kind::thread_local_storage) {
    if (has_previous && previous->is_shared()) return previous;
    return &unanalyzed_regions_.emplace_back(range);
  }
  // Static storage also has literals and variables that the translator has not registered.
  if (has_previous && get_distance(previous->range, bytes.begin) <= bytes.size()) return previous;
  const address_range valid{std::max(range.begin, gap.begin), std::min(range.end, gap.end)};
  if (kind == segment_kind::writable && is_pointed_to_by_argument({valid.begin, bytes.begin + 1}))
    return nullptr;
  return &unanalyzed_regions_.emplace_back(valid);
}

bool memory_map::is_pointed_to_by_argument(address_range bytes) const {
  for (auto slot = arguments_.begin; slot + sizeof slot <= arguments_.end; slot += sizeof slot) {
    std::uintptr_t value = 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    std::memcpy(&value, reinterpret_cast<void*>(slot), sizeof value);
    // The end of the variable before is no pointer into this memory.
    if (bytes.contains(value) && !find_allocation(value - 1).match) return true;
  }
  return false;
}

}  // namespace klab::emulator
