#include "worker/main_loop.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>
#include <csignal>
#include <future>

#include "model/call_state.hpp"
#include "model/channel.hpp"
#include "model/json.hpp"
#include "worker/case_executor.hpp"

namespace klab {
namespace {

using kind = message::kind;

/// Kills the worker's process group, with whatever a variant has started, when the supervisor
/// closes the channel: even during a kernel that never ends, and under a sanitizer's process.
[[noreturn]] void wait_for_hangup() {
  pollfd supervisor{supervisor_descriptor, POLLRDHUP};
  while (::poll(&supervisor, 1, -1) < 0) continue;
  if ((supervisor.revents & POLLRDHUP) != 0) ::kill(0, SIGKILL);
  ::_exit(1);
}

/// A child that a variant has forked ends here, if it returns into klab.
void exit_if_forked() {
  static const pid_t worker_id = ::getpid();
  if (::getpid() != worker_id) ::_exit(0);
}

/// Discards what the calls after a case's first one print.
class stdout_switch {
 public:
  void set_enabled(bool enabled) const {
    std::fflush(stdout);
    ::dup2(enabled ? original_.get() : null_device_.get(), STDOUT_FILENO);
  }

 private:
  unique_fd original_{::dup(STDOUT_FILENO)};
  unique_fd null_device_ = open_file("/dev/null", O_WRONLY);
};

}  // namespace

void run_worker(device_kind requested_kind, bool for_tools) {
  const rlimit no_core_dump{1, 1};  // unlike 0, this also stops a dump that is piped to a program
  ::setrlimit(RLIMIT_CORE, &no_core_dump);
  for (const int descriptor : {supervisor_descriptor, call_state_descriptor})
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // a crash must not lose printed lines
  ::pthread_atfork(nullptr, nullptr, [] { ::close(supervisor_descriptor); });
  std::thread(wait_for_hangup).detach();
  channel supervisor{unique_fd(supervisor_descriptor)};

  auto opening = std::async(std::launch::async, [&]() -> std::unique_ptr<device> {
    try {
      try {
        auto opened = open_device(requested_kind, for_tools);
        supervisor.send({kind::ready, to_json_text(opened->get_properties())});
        return opened;
      } catch (const device_busy_error&) {
        supervisor.send({kind::device_busy, to_json_text(list_devices(requested_kind).at(0))});
      }
    } catch (const std::exception& error) {
      supervisor.send({kind::device_error, error.what()});
    }
    ::_exit(1);
  });
  dataset_cache datasets;
  auto received = supervisor.receive(true);
  for (; received && received->type == kind::prefetch; received = supervisor.receive(true)) {
    const bool still_opening =
        opening.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    if (still_opening) datasets.prefetch(from_json_text<job>(received->body));
  }

  const auto opened = opening.get();
  case_executor executor(*opened, std::move(datasets));
  const stdout_switch output;
  call_state calls{unique_fd(call_state_descriptor)};
  const execution_listener listener{.on_variant_running =
                                        [&](bool is_running) {
                                          exit_if_forked();
                                          calls.set_calling(is_running);
                                        },
                                    .on_first_call_end = [&] { output.set_enabled(false); }};
  for (; received; received = supervisor.receive(true)) {
    if (received->type == kind::exit) ::_exit(0);
    if (received->type != kind::job) continue;
    listener.on_variant_running(false);  // shows that the job has started
    const auto result = executor.run(from_json_text<job>(received->body), listener);
    output.set_enabled(true);
    exit_if_forked();
    supervisor.send({executor.is_corrupted() ? kind::final_result : kind::result,
                     to_json_text(result), received->case_id});
  }
  wait_for_hangup();
}

}  // namespace klab
