#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "emulator/analysis/site_map.hpp"
#include "emulator/runtime/observer.hpp"

namespace klab::emulator {

/// Advances at each synchronization event, block and stream operation; 0 is "never".
using logical_time = std::uint32_t;

struct access_record {
  logical_time time;
  std::uint16_t site_index;
  std::uint16_t rank : 10;
  std::uint16_t byte_mask : 4;
  std::uint16_t is_strong : 1;  ///< atomic or volatile: two such accesses never race
  /// In `write`: it left the value as it was. In `others`: it is a write.
  std::uint16_t is_marked : 1;
};

/// The history of four aligned bytes.
struct shadow_cell {
  access_record write;  ///< the latest
  /// Reads: the oldest that is concurrent with the latest, and the latest. Or writes that an atomic
  /// has displaced without conflicting with them: a plain one, and another thread's strong one.
  std::array<access_record, 2> others;

  bool is_write_silent() const { return write.is_marked; }
};

/// An allocation's analysis state, or without `source`, valid memory that is not analyzed.
struct memory_region {
  address_range range;
  std::shared_ptr<const allocation> source;
  address_range launch_hull;  ///< of the current launch's accesses
  /// Copies and memsets may have written up to this address.
  std::uintptr_t initialized_end = UINTPTR_MAX;
  /// In this launch a thread has read an element and then applied an atomic to it.
  bool has_test_before_atomic = false;

  explicit memory_region(address_range valid_range) : range(valid_range) {}
  explicit memory_region(std::shared_ptr<const allocation> entry)
      : range(entry->range), source(std::move(entry)) {}

  bool is_shared() const { return source->space == memory_space::shared; }
  bool has_cells() const { return cells_ != nullptr; }
  std::size_t get_shadow_bytes() const { return (range.size() / 4 + 2) * sizeof(shadow_cell); }
  /// Allocates all cells in one system call. Otherwise each page faults at its first read and again
  /// at its first write.
  void populate_cells();
  /// The cells that `bytes` overlaps. Unless populated, only the pages that are used take memory.
  std::span<shadow_cell> get_cells(address_range bytes) {
    if (!cells_) [[unlikely]]
      allocate_cells();
    return {cells_.get() + (bytes.begin / 4 - range.begin / 4),
            (bytes.end + 3) / 4 - bytes.begin / 4};
  }

  /// "tile[3][4]", or "element 7 of the 400-byte allocation at main.cu:9".
  std::string format_element(address_range bytes) const;
  std::string format_name() const;

 private:
  struct cell_deleter {
    void operator()(shadow_cell* cells) const { std::free(cells); }
  };
  void allocate_cells();
  std::unique_ptr<shadow_cell[], cell_deleter> cells_;
};

/// Calls `visit(cell, word_address, byte_mask)` for each word that `bytes` overlaps.
template <class Visitor>
void for_each_cell(memory_region& region, address_range bytes, Visitor visit) {
  std::uintptr_t word = bytes.begin & ~std::uintptr_t{3};
  for (shadow_cell& cell : region.get_cells(bytes)) {
    unsigned mask = word < bytes.begin ? 15U << (bytes.begin - word) & 15 : 15;
    if (word + 4 > bytes.end) mask &= 15U >> (word + 4 - bytes.end);
    visit(cell, word, mask);
    word += 4;
  }
}

/// An instruction that accesses memory.
struct access_site {
  void* code_address = nullptr;
  std::uint16_t index = 0;
  access_mode mode = access_mode::plain;
  std::size_t bytes = 0;

  /// Reset for each launch.
  struct launch_state {
    memory_region* region = nullptr;  ///< of its last access
    std::uint64_t stored_value = 0;
    logical_time store_time = 0;
    bool stores_one_value = true;
    bool stores_after_read = false;  ///< of the same element, by the same thread
  } state;
};

class site_table {
 public:
  access_site& find(const memory_access& access) {
    return by_address_.find_or_insert(access.code_address,
                                      [&](access_site& site) { initialize(site, access); });
  }
  access_site& operator[](std::uint16_t index) { return *sites_[index]; }
  void reset_launch_states();

 private:
  void initialize(access_site& site, const memory_access& access);

  site_map<access_site> by_address_;
  std::vector<access_site*> sites_;
};

/// "read", "write" or "atomic operation".
const char* get_access_name(access_mode mode, bool is_write);

}  // namespace klab::emulator
