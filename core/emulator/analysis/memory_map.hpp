#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "emulator/analysis/shadow_memory.hpp"

namespace klab::emulator {

/// Resolves addresses to regions.
class memory_map {
 public:
  void begin_launch(const launch_description& launch);
  void add_shared_variable(const variable_description& variable);
  void add_shared_guard(address_range guard);

  memory_region& get_region(const std::shared_ptr<const allocation>& entry);
  /// The global-memory regions that the launch has accessed.
  std::span<memory_region* const> get_launch_regions() const { return launch_regions_; }

  /// The region that a kernel's access lies in, or else overflows; null for any other host memory.
  /// `previous` is the region of the same instruction's last access, or null.
  memory_region* resolve(address_range bytes, memory_region* previous);

 private:
  void erase_freed_regions();
  memory_region* find_shared(address_range bytes);
  memory_region* find_nearest_shared(std::uintptr_t address);
  memory_region* resolve_unregistered(address_range bytes, address_range gap,
                                      memory_region* previous);
  bool is_pointed_to_by_argument(address_range bytes) const;

  std::map<const allocation*, memory_region> global_regions_;
  std::size_t populate_budget_ = 16 << 20;      ///< in bytes, since the cells may stay unused
  std::size_t scan_budget_ = 0;                 ///< in regions
  std::vector<memory_region*> launch_regions_;  ///< those with a launch_hull
  std::map<std::uintptr_t, memory_region> shared_variables_;
  std::map<std::uintptr_t, address_range> shared_guards_;
  std::optional<memory_region> dynamic_shared_;
  std::deque<memory_region> unanalyzed_regions_;
  address_range arguments_;
  std::uintptr_t kernel_code_ = 0;
};

}  // namespace klab::emulator
