#include "runner/scheduler.hpp"

#include <spdlog/spdlog.h>
#include <ranges>
#include <set>

#include "base/strings.hpp"
#include "runner/interruption.hpp"

namespace klab {
namespace {

using worker_state = worker_handle::state;

/// If no build finishes for this long, the cases that are built stop waiting for the others.
constexpr std::chrono::seconds build_stall_timeout(5);

/// A worker and the cases assigned to it, of which the first is running or next.
struct device_queue : case_batch {
  worker_handle* worker = nullptr;
  gpu_lease* lease = nullptr;  ///< null for the CPU device
  std::optional<resolved_job> running_job;
  bool overlaps_builds = false;     ///< compilers were running at the last dispatch
  bool requires_idle_host = false;  ///< the next case must wait until they have finished
  bool is_disabled = false;
};

class scheduler {
 public:
  scheduler(worker_pool& pool, gpu_leases& leases, job_resolver& resolver, strategy_list strategies,
            const scheduler_listener& listener)
      : pool_(pool),
        resolver_(resolver),
        builds_(resolver.get_build_pool()),
        listener_(listener),
        backlog_(strategies, resolver, pool) {
    for (const auto& worker : pool.get_workers())
      queues_.push_back({.worker = worker.get(), .lease = leases.find(*worker)});
  }

  void run() {
    const deferred_suspension suspension_scope;

    while (interruption::get_signal() == 0) {
      if (deferred_suspension::is_requested()) suspend();
      if (builds_.reset_finished_signal() || !builds_.busy())
        build_progress_at_ = worker_handle::clock::now();
      for (auto& queue : queues_) collect_result(queue);
      for (auto& queue : queues_) dispatch_case(queue);
      const auto is_empty = [](const device_queue& queue) { return queue.cases.empty(); };
      const bool has_backlog = backlog_.refill();
      if (count_devices() == 0 || (!has_backlog && std::ranges::all_of(queues_, is_empty))) break;
      for (auto& queue : queues_ | std::views::filter(is_empty)) {
        if (queue.lease && (queue.is_disabled || !has_backlog)) queue.lease->release(*queue.worker);
      }
      listener_.on_wait();
      pool_.wait_for_event(std::array{interruption::get_descriptor(), builds_.finished_signal()});
    }
    for (auto& queue : queues_) queue.worker->terminate();
  }

 private:
  std::size_t count_devices() const {
    return std::ranges::count(queues_, false, &device_queue::is_disabled);
  }

  bool are_builds_stalled() const {
    return worker_handle::clock::now() - build_progress_at_ > build_stall_timeout;
  }

  /// A suspended run holds no GPU. The cases that were running start again when it is resumed.
  void suspend() {
    for (auto& queue : queues_) {
      queue.lease ? queue.lease->release(*queue.worker) : queue.worker->terminate();
      queue.running_job.reset();
    }
    deferred_suspension::suspend();
  }

  void requeue_cases(device_queue& queue, worker_handle* failed_on) {
    backlog_.requeue({std::exchange(queue.cases, {}), failed_on});
    queue.running_job.reset();
  }

  /// Moves the cases that are built to the front, taking another batch if there are none. Returns
  /// whether that found any.
  bool skip_unbuilt_cases(device_queue& queue, const build_target& target) {
    if (const auto name = resolver_.get_variant_name(queue.cases.front());
        awaited_variants_.insert(name).second) {
      spdlog::info("waiting for the build of the variant '{}'; other cases run meanwhile",
                   escape_control_characters(name));
    }
    const auto is_built = [&](case_ref next) {
      return resolver_.resolve(next, target).has_value();
    };
    if (!std::ranges::any_of(queue.cases, is_built)) {
      const auto batch = backlog_.take_batch(*queue.worker, count_devices());
      queue.cases.insert(queue.cases.end(), batch.cases.begin(), batch.cases.end());
    }
    return std::ranges::stable_partition(queue.cases, is_built).size() < queue.cases.size();
  }

  void finish_case(device_queue& queue, const resolved_job& resolved, case_result result) {
    // The other device is at fault only if this one could run the case.
    auto* failed_on = std::exchange(queue.failed_on, nullptr);
    if (failed_on && failed_on != queue.worker && result.status < case_status::skipped) {
      failed_on->disable("a case had a machine error there, but not on " +
                         queue.worker->get_device_id());
    }
    const auto finished = queue.cases.front();
    queue.cases.pop_front();
    queue.requires_idle_host = false;
    backlog_.report(finished, result);
    listener_.on_result(finished, resolved, *queue.worker->get_properties(), std::move(result));
  }

  void collect_result(device_queue& queue) {
    auto& worker = *queue.worker;
    if (auto result = worker.poll_result()) {
      const auto resolved = *std::exchange(queue.running_job, std::nullopt);
      const bool is_disturbed = result->timer == timer_kind::wall && queue.overlaps_builds;
      if (result->status == case_status::machine_error && count_devices() > 1 && !queue.failed_on) {
        spdlog::warn("{}: {}; retrying the case on another device", worker.get_device_id(),
                     escape_control_characters(result->message));
        requeue_cases(queue, &worker);
      } else if (is_disturbed && !queue.requires_idle_host) {
        queue.requires_idle_host = true;
      } else if (!queue.lease || queue.lease->end_case(*result)) {
        if (is_disturbed && !std::ranges::contains(result->flags, "noisy"))
          result->flags.emplace_back("noisy");
        finish_case(queue, resolved, std::move(*result));
      }
    }
    if (queue.is_disabled || !worker.get_failure()) return;
    queue.is_disabled = true;
    spdlog::warn("{} is disabled: {}", worker.get_device_id(),
                 escape_control_characters(*worker.get_failure()));
    requeue_cases(queue, nullptr);
  }

  /// A device that waits for its lease takes no batch, which another device could be running.
  bool acquire_work(device_queue& queue) {
    if (queue.cases.empty() && !backlog_.refill()) return false;
    if (queue.lease && !queue.lease->try_acquire(*queue.worker)) return false;
    if (queue.cases.empty())
      static_cast<case_batch&>(queue) = backlog_.take_batch(*queue.worker, count_devices());
    return !queue.cases.empty();
  }

  void dispatch_case(device_queue& queue) {
    auto& worker = *queue.worker;
    while (!worker.get_failure() && !queue.running_job && interruption::get_signal() == 0) {
      if (!acquire_work(queue)) return;
      if (worker.get_state() == worker_state::stopped) {
        worker.start();
        worker.prefetch(resolver_.make_prefetch_jobs(queue.cases));
      }
      const auto& device = *worker.get_properties();
      const auto target = get_build_target(device);
      auto resolved = resolver_.resolve(queue.cases.front(), target);
      if (!resolved && are_builds_stalled() && !queue.failed_on &&
          skip_unbuilt_cases(queue, target))
        continue;
      if (!resolved) return;
      if (resolved->known_result) {
        finish_case(queue, *resolved, *resolved->known_result);
        continue;
      }
      queue.overlaps_builds = builds_.busy();
      const bool uses_host_clock =
          queue.requires_idle_host || (device.is_emulated() && !backlog_.is_adaptive() &&
                                       resolved->worker_job.pass.mode == execution_mode::run);
      if (worker.get_state() != worker_state::idle) return;
      if (uses_host_clock && queue.overlaps_builds && !are_builds_stalled()) return;
      if (queue.lease && !queue.lease->begin_case()) return;
      resolved->worker_job.spec.cutoff_us = backlog_.get_cutoff_us(queue.cases.front());
      worker.dispatch(resolved->worker_job);
      queue.running_job = std::move(resolved);
      listener_.on_dispatch(queue.cases.front());
    }
  }

  worker_pool& pool_;
  job_resolver& resolver_;
  build_pool& builds_;
  const scheduler_listener& listener_;
  case_backlog backlog_;
  std::vector<device_queue> queues_;
  worker_handle::clock::time_point build_progress_at_ = worker_handle::clock::now();
  std::set<std::string> awaited_variants_;  ///< those that the log has named
};

}  // namespace

void schedule_cases(worker_pool& pool, gpu_leases& leases, job_resolver& resolver,
                    strategy_list strategies, const scheduler_listener& listener) {
  scheduler(pool, leases, resolver, strategies, listener).run();
}

}  // namespace klab
