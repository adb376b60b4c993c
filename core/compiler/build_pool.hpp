#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <thread>

#include "base/scope_exit.hpp"
#include "compiler/build_cache.hpp"

namespace klab {

/// Under Slurm or taskset these are fewer than the machine has.
std::size_t count_usable_cores();

/// Builds on all cores, in the order of submission, and each distinct request once.
class build_pool {
 public:
  /// With a `snapshot_root`, builds read the copies under it.
  explicit build_pool(fs::path snapshot_root = {});
  ~build_pool();

  /// The future never throws: a failure of the machine has the status machine_error.
  std::shared_future<build_result> submit(const build_request& request);

  /// Builds that are submitted during the lifetime of the returned object start when it ends, so
  /// that those of one source can share a run of the compiler. Nothing may wait for them meanwhile.
  [[nodiscard]] auto collect_builds() {
    is_collecting_ = true;
    return scope_exit{[this] {
      is_collecting_ = false;
      start_collected_builds();
    }};
  }

  /// The one list of a build's inputs, for the cache, --resume, merge and snapshots.
  std::shared_ptr<const build_inputs> get_input_files(const build_request& request) {
    return get_cache().get_input_files(request);
  }

  bool busy() const { return pending_count_ > 0; }
  /// An eventfd that is signalled whenever a build ends.
  int finished_signal() const { return finished_event_.get(); }
  /// Resets that signal, and returns whether a build has ended since the last reset.
  bool reset_finished_signal();

 private:
  build_cache& get_cache() { return cache_ ? *cache_ : cache_.emplace(snapshot_root_); }
  void start_collected_builds();
  void build_together(const build_group& group, const std::stop_token& stop);
  void process_queue(const std::stop_token& stop);

  fs::path snapshot_root_;
  std::optional<build_cache> cache_;
  std::map<build_request, std::shared_future<build_result>> submitted_;
  std::mutex mutex_;
  std::condition_variable_any queue_changed_;
  std::deque<build_group> queue_;
  std::map<const build_request*, std::promise<build_result>> promises_;  ///< of queued builds
  build_group collected_;
  bool is_collecting_ = false;
  std::atomic<int> pending_count_ = 0;
  unique_fd finished_event_;
  std::vector<std::jthread> threads_;
};

}  // namespace klab
