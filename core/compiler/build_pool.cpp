#include "compiler/build_pool.hpp"

#include <sched.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <algorithm>
#include <ranges>
#include <utility>

namespace klab {

std::size_t count_usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

build_pool::build_pool(fs::path snapshot_root)
    : snapshot_root_(std::move(snapshot_root)),
      finished_event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

build_pool::~build_pool() {
  for (auto& thread : threads_) thread.request_stop();
  threads_.clear();
  if (cache_)
    spdlog::debug("compiled {} of {} libraries", cache_->get_compile_count(), submitted_.size());
}

std::shared_future<build_result> build_pool::submit(const build_request& request) {
  auto& [key, future] = *submitted_.try_emplace(request).first;
  if (future.valid()) return future;
  get_cache().pin_sources(request);
  if (threads_.size() < count_usable_cores())
    threads_.emplace_back(std::bind_front(&build_pool::process_queue, this));

  ++pending_count_;
  collected_.push_back(&key);
  {
    const std::scoped_lock lock(mutex_);
    future = promises_[&key].get_future();
  }
  if (!is_collecting_) start_collected_builds();
  return future;
}

bool build_pool::reset_finished_signal() {
  eventfd_t finished_count = 0;
  return ::eventfd_read(finished_event_.get(), &finished_count) == 0;
}

void build_pool::start_collected_builds() {
  if (collected_.empty()) return;
  auto groups = group_builds(std::exchange(collected_, {}), count_usable_cores());
  const std::scoped_lock lock(mutex_);
  std::ranges::move(groups, std::back_inserter(queue_));
  queue_changed_.notify_all();
}

/// Then queues each member by itself, to take its library from the cache or else to build it.
void build_pool::build_together(const build_group& group, const std::stop_token& stop) {
  try {
    cache_->build_together(group, stop);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): each member reports it
  }
  const std::scoped_lock lock(mutex_);
  for (const auto* member : group | std::views::reverse) queue_.push_front({member});
  queue_changed_.notify_all();
}

void build_pool::process_queue(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(mutex_);
    queue_changed_.wait(lock, stop, [&] { return !queue_.empty(); });
    if (stop.stop_requested()) return;
    const auto group = std::move(queue_.front());
    queue_.pop_front();
    if (group.size() > 1) {
      lock.unlock();
      build_together(group, stop);
      continue;
    }
    const auto* request = group.front();
    auto promise = std::move(promises_.extract(request).mapped());
    lock.unlock();

    build_result result;
    try {
      result = cache_->get_library(*request, stop);
    } catch (const std::runtime_error& error) {
      result = {.status = case_status::machine_error, .message = error.what()};
    }
    --pending_count_;
    promise.set_value(std::move(result));
    ::eventfd_write(finished_event_.get(), 1);
  }
}

}  // namespace klab
