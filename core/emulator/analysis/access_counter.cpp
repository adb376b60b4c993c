#include "emulator/analysis/access_counter.hpp"

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/case_conv.hpp>
#include <ranges>
#include <utility>

#include "base/files.hpp"
#include "emulator/runtime/control.hpp"

namespace klab::emulator {
namespace {

/// The bytes that one GPU instruction moves. nvcc copies a struct that is not aligned to its size
/// member by member, which are taken to have 4 bytes.
unsigned get_access_width(const memory_access& access) {
  const std::size_t largest_factor = std::size_t{1} << std::countr_zero(access.range.size());
  return static_cast<unsigned>(std::min<std::size_t>(largest_factor, access.is_range ? 4 : 16));
}

/// A variable that fits constant memory may be `__constant__`, which has a cache of its own.
bool is_global_memory(const allocation& entry) {
  return entry.origin != allocation_origin::variable || entry.range.size() > limits::constant_bytes;
}

/// Whether `file` names a vector type or an alignment, or cannot be read.
bool names_aligned_type(const std::string& file) try {
  const auto text = boost::algorithm::to_lower_copy(read_file(file));
  return text.contains("alignas") || text.contains("__align__") || text.contains("aligned(") ||
         std::ranges::any_of(
             std::array{"char", "short", "int", "long", "float", "double", "half", "bfloat16"},
             [&](const std::string& type) {
               return text.contains(type + '2') || text.contains(type + '4');
             });
} catch (const std::runtime_error&) {
  return true;
}

}  // namespace

void access_counter::on_launch_begin(const launch_description& launch) {
  access_count_ = &access_counts_[{launch.call.kernel,
                                   reinterpret_cast<std::uintptr_t>(launch.call.run_thread)}];
  const dim3 grid = launch.shape.grid;
  block_count_ = 1.0 * grid.x * grid.y * grid.z;
  observed_block_count_ = 0;
  shared_regions_ = {launch.dynamic_shared};
  for (auto& site : sites_.get_sites()) site = {};
}

void access_counter::on_launch_end() {
  on_barrier();  // a block that faults has no end
  const double scale = block_count_ / std::max(1.0, observed_block_count_);
  for (auto& stream : streams_ | std::views::values) {
    stream.builder.end_launch(scale);
    is_sampled_ |= stream.builder.is_sampled();
  }
}

void access_counter::on_shared_variable(const variable_description& variable) {
  const auto range = address_range::from(variable.address, variable.bytes);
  if (!std::ranges::contains(shared_regions_, range.begin, &address_range::begin))
    shared_regions_.push_back(range);
}

void access_counter::resolve_region(counted_site& site, const memory_access& access,
                                    unsigned width) {
  const auto shared = std::ranges::find_if(
      shared_regions_, [&](address_range range) { return range.contains(access.range.begin); });
  const bool is_shared = shared != shared_regions_.end();
  const bool is_atomic = access.mode == access_mode::atomic;
  if (is_shared) {
    site.region = *shared;
  } else {
    const auto [entry, range] = find_allocation(access.range.begin);
    // A gap between allocations may hold shared variables.
    site = {entry ? range : access.range};
    if (!entry || !is_global_memory(*entry) || is_atomic) return;
  }
  const std::tuple key(static_cast<const void*>(access.code_address), is_shared, width);
  auto stream = streams_.find(key);
  if (stream == streams_.end()) {
    const instruction_counts counts{
        .is_shared = is_shared, .is_write = access.is_write, .is_atomic = is_atomic};
    stream = streams_
                 .emplace(key,
                          counted_stream{
                              {is_shared, access.is_write, width}, counts, capture_call_stack()})
                 .first;
  }
  site.stream = &stream->second;
}

/// The emulator implements an atomic as a load and then perhaps a compare-and-swap.
bool access_counter::is_repeated_atomic(const memory_access& access) {
  const auto previous = std::exchange(last_atomic_, access);
  const bool is_same_thread =
      std::exchange(last_atomic_rank_, running.thread.rank) == running.thread.rank;
  return access.is_write ||
         (is_same_thread && !previous.is_write && previous.range.begin == access.range.begin &&
          previous.code_address != access.code_address);
}

bool access_counter::on_access(const memory_access& access) {
  ++*access_count_;
  if (access.mode == access_mode::atomic && is_repeated_atomic(access)) return true;
  const unsigned width = get_access_width(access), rank = running.thread.rank;
  counted_site& site = sites_.find_or_insert(access.code_address, [](counted_site&) {});
  if (!site.region.contains(access.range.begin)) resolve_region(site, access, width);
  if (site.stream == nullptr) return true;
  // Each shared variable is taken to start in the first bank.
  const std::uintptr_t origin = site.stream->counts.is_shared ? site.region.begin % 128 : 0;
  for (auto address = access.range.begin; address < access.range.end; address += width) {
    if (site.stream->builder.add_access(rank, static_cast<std::uint32_t>(address - origin)))
      pending_[rank / 32].push_back(&site.stream->builder);
  }
  return true;
}

void access_counter::on_warp_sync(unsigned warp_index, unsigned /*lanes*/, bool is_whole_warp) {
  if (is_whole_warp) on_tile_sync(warp_index, warp_index + 1);
}

void access_counter::on_tile_sync(unsigned first_warp, unsigned end_warp) {
  for (unsigned warp_index = first_warp; warp_index < end_warp; ++warp_index) {
    request_builder::flush_warp(pending_[warp_index], warp_index);
    pending_[warp_index].clear();
  }
}

access_counts access_counter::get_counts() const {
  std::vector<call_stack> stacks;
  for (const auto& stream : streams_ | std::views::values) stacks.push_back(stream.stack);
  const auto locations = find_source_locations(stacks);
  access_counts result{.is_sampled = is_sampled_};
  for (const auto& [stream, location] : std::views::zip(streams_ | std::views::values, locations)) {
    // nvcc knows the alignment of shared arrays, but that of a pointer only from its type.
    const auto& totals = stream.builder.get_totals(
        stream.counts.is_shared ||
        (stream.builder.is_always_in_vector() && names_aligned_type(location.file)));
    if (totals.requests == 0) continue;
    auto& counts = result.instructions.emplace_back(stream.counts);
    counts.file = location.file;
    counts.line = location.line;
    counts.requests = totals.requests;
    counts.transactions = totals.transactions;
    counts.ideal_transactions = totals.ideal_transactions;
  }
  return result;
}

void begin_counting(std::uint64_t access_budget) {
  installed_observer = new access_counter(access_budget);
}

access_counts end_counting() {
  const std::unique_ptr<access_counter> counter(
      static_cast<access_counter*>(installed_observer.exchange(nullptr)));
  release_quarantine();
  return counter->get_counts();
}

}  // namespace klab::emulator
