#include "worker/verify/workspace.hpp"

#include <ranges>

#include "base/error.hpp"
#include "worker/problem/inputs.hpp"

namespace klab {

workspace::workspace(device& owner, dataset& data, pass_spec pass)
    : device_(owner), data_(data), pass_(std::move(pass)) {
  sets_.resize(data.get_sets().size());
  for (const auto& [index, spec] : std::views::enumerate(data.get_buffers())) {
    const auto bytes = get_buffer_bytes(spec);
    const auto surplus_bytes = sets_.size() > 1 ? data.get_sets()[1].buffers[index].shift_bytes : 0;
    for (auto&& [set, copies] : std::views::zip(data.get_sets(), sets_)) {
      const auto& host = set.buffers[index];
      const bool is_timed = &copies == sets_.data();
      copies.emplace_back(
          host.shift_bytes > 0 ? make_view(sets_[0][index].initial, host.shift_bytes)
                               : upload(host.initial, bytes + (is_timed ? surplus_bytes : 0)),
          upload(host.expected, bytes), upload(host.bounds, get_bounds_bytes(spec)), host.rule);
    }
  }
  for (const auto& spec : data.get_buffers())
    slots_.push_back({{owner, spec, pass_.guards, data.get_seed()}});
}

unique_memory workspace::upload(const unique_memory& host, std::int64_t bytes) {
  auto copy = host ? device_.allocate(bytes) : unique_memory();
  if (host) device_.upload(copy.get(), host.get(), bytes);
  return copy;
}

void workspace::derive_tolerances() {
  data_.derive_tolerances();
  for (auto&& [set, copies] : std::views::zip(data_.get_sets(), sets_)) {
    for (auto&& [spec, host, copy] : std::views::zip(data_.get_buffers(), set.buffers, copies)) {
      if (!copy.bounds) copy.bounds = upload(host.bounds, get_bounds_bytes(spec));
      copy.rule = host.rule;
    }
  }
}

void workspace::reset() {
  while (is_scratch(slots_.size() - 1)) slots_.pop_back();
  for (auto& target : slots_) {
    if (target.destroyed) target.loaded_set.reset();
    target.zeroed = target.destroyed = false;
    target.fill_values.reset();
    target.buffer.set_memory_kind(memory_kind::device);
  }
  poison_count_ = 0;
  fill_ = output_fill::poison;
}

void workspace::declare(std::size_t index, klab_use use) {
  auto& target = slots_.at(index);
  if (use == KLAB_USE_DESTROYED) {
    target.destroyed = true;
  } else if (use == KLAB_USE_ZEROED && !target.zeroed) {
    target.zeroed = true;
    prepare_slot(target, nullptr);
    device_.synchronize();  // the variant may continue on another stream
  } else if (use != KLAB_USE_ZEROED && !target.buffer.is_on_host()) {
    target.buffer.set_memory_kind(use == KLAB_USE_PAGEABLE ? memory_kind::pageable
                                  : use == KLAB_USE_PINNED ? memory_kind::pinned
                                                           : memory_kind::mapped);
    // Without poison an output is uninitialized, and a sanitizer would report the copy.
    if (pass_.poison || target.zeroed || target.buffer.get_spec().role != KLAB_OUTPUT)
      target.buffer.copy_to_host_mirror();
    device_.synchronize();
  }
}

void workspace::declare_fill(std::size_t index, std::uint64_t bits) {
  auto& target = slots_.at(index);
  const auto type = target.buffer.get_spec().scalar;
  const auto bytes = target.buffer.size();
  std::array<std::uint64_t, 4096> first_values;
  const auto first_bytes = std::min<std::int64_t>(bytes, sizeof first_values);
  for (std::int64_t i = 0; i < first_bytes / get_scalar_size(type); ++i)
    store_bits(first_values.data(), i, type, bits);
  // Doubling them on the device is much faster than an upload of the whole buffer.
  target.fill_values = device_.allocate(std::max<std::int64_t>(1, bytes));
  auto* values = target.fill_values.get();
  device_.copy(values, first_values.data(), first_bytes);
  for (auto filled_bytes = first_bytes; filled_bytes < bytes; filled_bytes *= 2)
    device_.copy(values + filled_bytes, values, std::min(filled_bytes, bytes - filled_bytes));
  declare(index, KLAB_USE_ZEROED);
}

void workspace::add_scratch(const std::string& name, klab_scalar type, std::int64_t element_bytes,
                            std::int64_t count) {
  if (count < 0 || count > (std::int64_t{1} << 60) / element_bytes)
    throw case_failure(case_status::launch_error, "{} cannot have {} elements", name, count);
  const klab_buffer spec{name.c_str(), KLAB_OUTPUT, type, element_bytes, 1, {count}};
  slots_.push_back({{device_, spec, pass_.guards, data_.get_seed()}});
  prepare_slot(slots_.back(), nullptr);
  device_.synchronize();
}

/// No single poison suffices: max() ignores a NaN, and -1 may be the correct result. Verified calls
/// thus cycle through bytes that give, in every type, NaN or -1, a huge value and its negative.
std::uint8_t workspace::get_poison(klab_scalar type) const {
  if (fill_ != output_fill::poison) return fill_ == output_fill::zeros ? 0 : 0x3C;
  constexpr std::array<std::uint8_t, 3> bytes{0xFB, 0xFF, 0x7B};
  return bytes[(poison_count_ + 2 + is_floating(type)) % bytes.size()];
}

void workspace::prepare_slot(slot& target, const buffer_data* source) {
  auto& buffer = target.buffer;
  const auto role = buffer.get_spec().role;
  if (target.fill_values) {
    device_.copy(buffer.data(), target.fill_values.get(), buffer.size());
  } else if (target.zeroed) {
    device_.fill(buffer.data(), 0, buffer.size());
  } else if (role == KLAB_OUTPUT) {
    if (!pass_.poison || fill_ == output_fill::none) return;
    const bool is_marked_scratch = fill_ == output_fill::marker && !source;
    device_.fill(buffer.data(), get_poison(buffer.get_spec().scalar) + is_marked_scratch,
                 buffer.size());
  } else {
    if (role == KLAB_INPUT && !target.destroyed && target.loaded_set == set_) return;
    device_.copy(buffer.data(), source->initial.get(), buffer.size());
    target.loaded_set = set_;
  }
  buffer.copy_to_host_mirror();
}

void workspace::prepare(std::size_t set, bool verified, output_fill fill) {
  set_ = set;
  fill_ = fill;
  poison_count_ += verified;
  for (std::size_t i = 0; i < slots_.size(); ++i)
    prepare_slot(slots_[i], is_scratch(i) ? nullptr : &sets_[set][i]);
}

std::size_t workspace::find_slot(std::string_view name) const {
  std::size_t index = 0;
  while (get_buffer(index).get_name() != name) ++index;
  return index;
}

comparison_job workspace::make_comparison(std::size_t index) const {
  const auto& source = sets_[set_][index];
  auto job = source.rule;
  job.actual = slots_[index].buffer.data();
  job.expected = source.get_final_values();
  job.bounds = source.bounds.get();
  job.poison = get_poison(job.type);
  return job;
}

}  // namespace klab
