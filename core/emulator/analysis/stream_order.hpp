#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "emulator/analysis/shadow_memory.hpp"

namespace klab::emulator {

/// A launch, copy or memset that the host has not yet waited for.
struct stream_operation {
  logical_time begin_time, end_time;
  const char* name;  ///< "kernel", "copy" or "memset"
  call_stack enqueued_at;
  /// Of a transfer. A kernel's accesses are in the shadow memory.
  std::optional<pitched_range> read, written;
};

/// By stream id: the operations that began up to this time have finished.
using stream_clock = std::map<std::uint64_t, logical_time>;

/// The order that CUDA guarantees among stream operations and the host.
class stream_order {
 public:
  /// Also makes `stream` wait for what it implicitly follows.
  const stream_clock& get_clock(CUstream_st stream);
  stream_operation& enqueue(CUstream_st stream, stream_operation operation);

  void synchronize_device();
  void synchronize_stream(CUstream_st stream) { synchronize_host(get_clock(stream)); }
  void record_event(cudaEvent_t event, CUstream_st stream);
  void synchronize_event(cudaEvent_t event) { synchronize_host(event_clocks_[event]); }
  void wait_for_event(CUstream_st stream, cudaEvent_t event);

  /// The operations that may still be running at `clock`, by time.
  std::vector<const stream_operation*> find_concurrent(const stream_clock& clock) const;

 private:
  struct stream_state {
    bool is_blocking;
    stream_clock clock;
    std::deque<stream_operation> pending;
  };

  void synchronize_host(const stream_clock& clock);
  bool follows_pending_operation(const stream_clock& clock) const;

  std::map<std::uint64_t, stream_state> streams_;
  std::map<cudaEvent_t, stream_clock> event_clocks_;
};

}  // namespace klab::emulator
