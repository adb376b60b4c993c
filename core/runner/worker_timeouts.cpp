// The deadline of each state of a worker_process.

#include <algorithm>

#include "runner/worker_process.hpp"

namespace klab {
namespace {

using namespace std::chrono_literals;

constexpr auto start_timeout = 5min;
/// For input generation, the host reference and klab's own work.
constexpr auto preparation_timeout = 30min;
/// For the imports and JIT compilations of one case of a Python variant.
constexpr auto compilation_timeout = 10min;
/// Added to a call's timeout: the blocking kernel's timeout, and scheduling latency.
constexpr auto call_grace_period = 100ms;
/// A longer interval between two polls means that the run was suspended.
constexpr auto max_poll_interval = poll_interval + 100ms;
constexpr int sanitizer_slowdown = 10;
constexpr int profiler_setup_s = 10;  ///< for patching a kernel

}  // namespace

worker_process::clock::duration worker_process::get_state_timeout(state timed_state) const {
  if (timed_state == state::starting) return start_timeout;
  if (timed_state != state::calling) return preparation_timeout;
  const bool is_profiled = job_->pass.mode == execution_mode::profile;
  const std::chrono::duration<double> timeout(
      job_->spec.settings.timeout_s * (sanitizer_ || is_profiled ? sanitizer_slowdown : 1) +
      (is_profiled ? profiler_setup_s : 0));
  return std::chrono::ceil<clock::duration>(timeout) + call_grace_period;
}

void worker_process::set_state(state next_state) {
  state_ = next_state;
  polled_at_ = clock::now();
  const bool has_deadline = state_ != state::stopped && state_ != state::idle;
  deadline_ = has_deadline ? polled_at_ + get_state_timeout(state_) : clock::time_point::max();
}

/// A timeout counts from the worker's transition, however late the supervisor sees that.
void worker_process::follow_call_state() {
  if (state_ < state::dispatched) return;
  const auto transition = calls_->get_last_transition();
  if (transition == std::exchange(last_transition_, transition)) return;
  state_ = transition.is_calling ? state::calling : state::preparing;
  // A variant's invalid write may have reached the shared memory.
  deadline_ = std::clamp(transition.time, polled_at_, clock::now()) + get_state_timeout(state_);
}

/// No event announces a call, so one may have started right after the last poll.
worker_process::clock::time_point worker_process::get_deadline() const {
  if (state_ < state::dispatched) return deadline_;
  return std::min(deadline_, polled_at_ + get_state_timeout(state::calling));
}

/// Whether a Python variant gets another period, because it is compiling or was at its last
/// timeout.
bool worker_process::extend_for_compilation() {
  if (state_ != state::calling || !job_->spec.python || sanitizer_) return false;
  const auto previous_stack =
      std::exchange(last_stack_, python_stack_->request_stack(process_->id()));
  if (clock::now() - dispatched_at_ > compilation_timeout ||
      !(is_python_compiling(last_stack_) || is_python_compiling(previous_stack)))
    return false;
  set_state(state::calling);
  return true;
}

bool worker_process::has_timed_out() {
  const auto now = clock::now();
  follow_call_state();
  const auto interval = now - std::exchange(polled_at_, now);
  if (interval > max_poll_interval && deadline_ != clock::time_point::max()) deadline_ += interval;
  return !channel_.is_closed() && now >= deadline_ && !extend_for_compilation();
}

}  // namespace klab
