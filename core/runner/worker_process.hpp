#pragma once

#include "model/call_state.hpp"
#include "model/channel.hpp"
#include "runner/device_selection.hpp"
#include "runner/output_capture.hpp"
#include "runner/python_worker.hpp"
#include "runner/sanitizers.hpp"
#include "runner/worker_handle.hpp"

namespace klab {

/// A `klab worker` child. It enforces the timeouts, and turns the child's death into a result.
class worker_process final : public worker_handle {
 public:
  /// Starts the child, under `wrapper` if there is one.
  worker_process(const device_spec& device, std::optional<sanitizer> wrapper);

  ~worker_process() override;

  void start() override;
  void prefetch(std::span<const job> jobs) override;
  void dispatch(const job& next_job) override;
  std::optional<case_result> poll_result() override;
  void terminate() override;
  std::array<pollfd, 2> get_descriptors() const override;
  clock::time_point get_deadline() const override;

 private:
  // In worker_timeouts.cpp.
  void set_state(state next_state);
  clock::duration get_state_timeout(state timed_state) const;
  void follow_call_state();
  bool extend_for_compilation();
  /// Also updates the state and the deadline, so every poll calls it.
  bool has_timed_out();

  void kill_process();
  void handle_ready();
  void handle_busy_device();
  std::optional<case_result> handle_message(const message& received);
  std::optional<case_result> handle_exit(bool timed_out);
  case_result complete_job(case_result result, bool must_restart);
  std::string read_until_exit();
  command make_command() const;
  case_result make_failure(bool timed_out, const std::string& cause) const;

  device_kind kind_;
  std::optional<sanitizer> sanitizer_;
  std::string visible_devices_;
  std::unique_ptr<process> process_;
  std::unique_ptr<process> killed_process_;  ///< reaped once its replacement is ready
  channel channel_;
  std::optional<call_state> calls_;
  call_state::transition last_transition_{};  ///< the last of calls_ that state_ reflects
  output_capture output_;
  clock::time_point deadline_ = clock::time_point::max();
  clock::time_point polled_at_;
  std::optional<clock::time_point> busy_since_;
  bool has_prefetched_ = false;
  bool has_completed_job_ = false;
  std::optional<job> job_;

  /// Set if the worker is a Python interpreter. Such a worker runs C++ variants too.
  std::optional<python_stack_file> python_stack_;
  std::string last_stack_;  ///< at the job's last timeout
  clock::time_point dispatched_at_;
};

}  // namespace klab
