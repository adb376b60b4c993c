#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/files.hpp"

namespace klab {

/// Whether a worker is calling the variant, and since when, in memory that the worker shares with
/// the supervisor. A case makes dozens of calls, and a message for each would wake the supervisor.
class call_state {
 public:
  using clock = std::chrono::steady_clock;
  struct transition {
    bool is_calling;
    clock::time_point time;

    bool operator==(const transition&) const = default;
  };

  /// Maps `file`, which the supervisor creates with create_memory_file.
  explicit call_state(unique_fd file);
  call_state(const call_state&) = delete;
  call_state& operator=(const call_state&) = delete;
  ~call_state();

  void set_calling(bool is_calling);
  transition get_last_transition() const;
  int get_descriptor() const { return file_.get(); }

 private:
  unique_fd file_;
  std::atomic<std::int64_t>* value_;  ///< twice the clock's ticks, plus 1 during a call
};

}  // namespace klab
