#include "emulator/analysis/stream_order.hpp"

#include <algorithm>
#include <ranges>

namespace klab::emulator {
namespace {

constexpr std::uint64_t legacy_stream_id = 0;

void join(stream_clock& clock, const stream_clock& other) {
  for (const auto& [id, time] : other) clock[id] = std::max(clock[id], time);
}

logical_time get_finished_time(const stream_clock& clock, std::uint64_t stream_id) {
  const auto entry = clock.find(stream_id);
  return entry == clock.end() ? 0 : entry->second;
}

}  // namespace

const stream_clock& stream_order::get_clock(CUstream_st stream) {
  stream_state& state = streams_[stream.id];
  state.is_blocking = stream.is_blocking;
  for (const auto& [id, other] : streams_) {
    const bool involves_legacy = (id == legacy_stream_id) != (stream.id == legacy_stream_id);
    if (involves_legacy && other.is_blocking && stream.is_blocking) join(state.clock, other.clock);
  }
  return state.clock;
}

stream_operation& stream_order::enqueue(CUstream_st stream, stream_operation operation) {
  get_clock(stream);
  stream_state& state = streams_[stream.id];
  state.clock[stream.id] = operation.begin_time;
  return state.pending.emplace_back(operation);
}

void stream_order::synchronize_device() {
  streams_.clear();
  event_clocks_.clear();
}

void stream_order::synchronize_host(const stream_clock& clock) {
  for (auto& [id, state] : streams_) {
    const logical_time finished_time = get_finished_time(clock, id);
    while (!state.pending.empty() && state.pending.front().begin_time <= finished_time)
      state.pending.pop_front();
  }
  // A program may create any number of streams, and each operation visits those that are kept.
  std::erase_if(streams_, [&](const auto& entry) {
    return entry.second.pending.empty() && !follows_pending_operation(entry.second.clock);
  });
}

bool stream_order::follows_pending_operation(const stream_clock& clock) const {
  return std::ranges::any_of(clock, [&](const auto& entry) {
    const auto stream = streams_.find(entry.first);
    return stream != streams_.end() && !stream->second.pending.empty() &&
           stream->second.pending.front().begin_time <= entry.second;
  });
}

void stream_order::record_event(cudaEvent_t event, CUstream_st stream) {
  event_clocks_[event] = get_clock(stream);
}

void stream_order::wait_for_event(CUstream_st stream, cudaEvent_t event) {
  get_clock(stream);
  join(streams_[stream.id].clock, event_clocks_[event]);
}

std::vector<const stream_operation*> stream_order::find_concurrent(
    const stream_clock& clock) const {
  std::vector<const stream_operation*> operations;
  for (const auto& [id, state] : streams_) {
    const logical_time finished_time = get_finished_time(clock, id);
    for (const stream_operation& operation : state.pending | std::views::reverse) {
      if (operation.begin_time <= finished_time) break;
      operations.push_back(&operation);
    }
  }
  std::ranges::sort(operations, {}, &stream_operation::begin_time);
  return operations;
}

}  // namespace klab::emulator
