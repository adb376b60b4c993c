#include "emulator/analysis/shadow_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <algorithm>

namespace klab::emulator {

void memory_region::allocate_cells() {
  cells_.reset(static_cast<shadow_cell*>(std::calloc(get_shadow_bytes(), 1)));
  if (!cells_) throw std::bad_alloc();
}

void memory_region::populate_cells() {
  constexpr std::size_t page_bytes = 4096;
  allocate_cells();
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(cells_.get()) % page_bytes;
  madvise(reinterpret_cast<char*>(cells_.get()) - offset, offset + get_shadow_bytes(),
          MADV_POPULATE_WRITE);
}

std::string memory_region::format_name() const {
  if (!source->name.empty()) return (is_shared() ? "__shared__ " : "") + source->name;
  if (is_shared()) return fmt::format("the {} bytes of dynamic shared memory", range.size());
  return fmt::format("the {}-byte allocation{}", range.size(), format_at(source->allocated_at));
}

std::string memory_region::format_element(address_range bytes) const {
  const std::size_t element_bytes =
      source->element_bytes != 0 ? source->element_bytes : std::min<std::size_t>(bytes.size(), 16);
  const auto size = static_cast<std::int64_t>(element_bytes);
  const auto offset = static_cast<std::int64_t>(bytes.begin - range.begin);
  const std::int64_t index = (offset < 0 ? offset - size + 1 : offset) / size;
  if (source->name.empty()) return fmt::format("element {} of {}", index, format_name());
  if (index == 0 && range.size() == element_bytes && source->origin == allocation_origin::variable)
    return format_name();
  if (const auto columns = static_cast<std::int64_t>(source->column_count); columns != 0)
    return fmt::format("{}[{}][{}]", format_name(), index / columns, index % columns);
  return fmt::format("{}[{}]", format_name(), index);
}

void site_table::initialize(access_site& site, const memory_access& access) {
  // Past the limit, records name the last site that has an index.
  if (sites_.size() <= UINT16_MAX) sites_.push_back(&site);
  site = {access.code_address, static_cast<std::uint16_t>(sites_.size() - 1), access.mode,
          access.range.size()};
}

void site_table::reset_launch_states() {
  for (auto& site : by_address_.get_sites()) site.state = {};
}

const char* get_access_name(access_mode mode, bool is_write) {
  return mode == access_mode::atomic ? "atomic operation" : is_write ? "write" : "read";
}

}  // namespace klab::emulator
