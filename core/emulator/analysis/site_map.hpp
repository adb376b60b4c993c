#pragma once

#include <array>
#include <cstdint>
#include <ranges>
#include <unordered_map>

namespace klab::emulator {

/// A map from the code address of an instruction, with a direct-mapped cache in front: every
/// observed access looks one up.
template <class Site>
class site_map {
 public:
  /// Calls `initialize` on a site that is new.
  Site& find_or_insert(const void* code_address, auto initialize) {
    auto*& cached = cache_[reinterpret_cast<std::uintptr_t>(code_address) % cache_.size()];
    if (cached == nullptr || cached->first != code_address) [[unlikely]]
      cached = insert(code_address, initialize);
    return cached->second;
  }

  auto get_sites() { return sites_ | std::views::values; }

 private:
  using entry = std::pair<const void* const, Site>;

  [[gnu::noinline]] entry* insert(const void* code_address, auto initialize) {
    const auto [position, is_new] = sites_.try_emplace(code_address);
    if (is_new) initialize(position->second);
    return &*position;
  }

  std::array<entry*, 1024> cache_{};
  std::unordered_map<const void*, Site> sites_;
};

}  // namespace klab::emulator
