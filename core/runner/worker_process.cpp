#include "runner/worker_process.hpp"

#include <spdlog/spdlog.h>
#include <csignal>

#include "base/strings.hpp"
#include "model/json.hpp"
#include "runner/interruption.hpp"

namespace klab {
namespace {

using namespace std::chrono_literals;
using message_kind = message::kind;

constexpr auto busy_device_timeout = 60s;
/// ": LINE" for the first line of `output` that reports an assertion or an exception.
std::string find_crash_reason(const std::string& output) {
  for (const auto& line : split(output, '\n')) {
    if (line.contains("Assertion") || line.contains("what():")) return ": " + line.substr(0, 300);
  }
  return {};
}

/// As the OOM killer, an administrator or a batch scheduler does.
bool is_external_kill(const exit_status& status) {
  return status.signal == SIGTERM || status.signal == SIGKILL || status.signal == SIGINT;
}

/// A batch scheduler cancels a job by signalling its processes one by one, and may reach the worker
/// before the supervisor.
bool wait_for_interruption() {
  pollfd interrupted{interruption::get_descriptor(), POLLIN};
  ::poll(&interrupted, 1, 1000);
  return interruption::get_signal() != 0;
}

}  // namespace

worker_process::worker_process(const device_spec& device, std::optional<sanitizer> wrapper)
    : worker_handle(device.id),
      kind_(device.kind),
      sanitizer_(std::move(wrapper)),
      visible_devices_(device.visible_devices) {
  start();
}

command worker_process::make_command() const {
  auto result = sanitizer_ ? sanitizer_->wrapper : command();
  auto& [arguments, environment, working_directory] = result;
  const auto program = python_stack_ ? get_python_worker_arguments()
                                     : std::vector<std::string>{get_executable_path(), "worker"};
  arguments.insert(arguments.end(), program.begin(), program.end());
  arguments.emplace_back(to_string(kind_));
  if (sanitizer_) arguments.emplace_back("--for-tools");
  // A sanitizer cannot see the bounds of a tensor inside a cached allocation.
  if (sanitizer_) environment.emplace_back("PYTORCH_NO_CUDA_MEMORY_CACHING=1");
  if (python_stack_) environment.emplace_back("PYTHONSAFEPATH=");  // the script imports siblings
  environment.emplace_back("OMP_WAIT_POLICY=passive");  // spinning would disturb the timing
  environment.emplace_back("CUDA_LAUNCH_BLOCKING=0");   // timing queues launches asynchronously
  if (kind_ == device_kind::cuda) environment.push_back("CUDA_VISIBLE_DEVICES=" + visible_devices_);
  return result;
}

/// The driver takes over 0.1 s to release a killed worker's context, and no result depends on that.
worker_process::~worker_process() {
  if (killed_process_ && kind_ == device_kind::cuda && !sanitizer_) killed_process_->abandon();
}

void worker_process::start() {
  auto output_pipe = make_pipe();
  auto [own_socket, child_socket] = make_socket_pair();
  channel_ = channel(std::move(own_socket));
  calls_.emplace(create_memory_file("klab-call-state"));
  std::vector descriptors{output_pipe.write.get(), output_pipe.write.get(), child_socket.get(),
                          calls_->get_descriptor()};
  if (python_stack_) descriptors.push_back(python_stack_->get_descriptor());
  process_ = std::make_unique<process>(make_command(), descriptors);
  output_ = output_capture(std::move(output_pipe.read));
  has_prefetched_ = has_completed_job_ = false;
  spdlog::debug("started a worker for {}, process {}", get_device_id(), process_->id());
  set_state(state::starting);
}

void worker_process::prefetch(std::span<const job> jobs) {
  if (state_ != state::starting || kind_ == device_kind::cpu) return;
  for (const auto& future_job : jobs)
    channel_.send({message_kind::prefetch, to_json_text(future_job)});
  has_prefetched_ = true;
}

void worker_process::dispatch(const job& next_job) {
  if (next_job.spec.python && !python_stack_) {
    terminate();
    if (get_failure()) return;
    killed_process_.reset();  // two processes would look like a shared GPU
    python_stack_.emplace();
    job_ = next_job;  // handle_ready dispatches it
    return start();
  }
  job_ = next_job;
  last_stack_.clear();
  dispatched_at_ = clock::now();
  last_transition_ = calls_->get_last_transition();
  channel_.send({message_kind::job, to_json_text(*job_), job_->spec.id});
  set_state(state::dispatched);
}

void worker_process::kill_process() {
  process_->kill();
  killed_process_ = std::move(process_);
  channel_ = channel();
  set_state(state::stopped);
}

void worker_process::terminate() {
  job_.reset();
  busy_since_.reset();
  if (state_ == state::stopped) return;
  // Silence does not show that a sanitizer was attached to the earlier cases; its summary does.
  const bool needs_summary = sanitizer_ && has_completed_job_ && state_ == state::idle;
  const auto output = needs_summary ? read_until_exit() : "";
  kill_process();
  if (!needs_summary) return;
  if (const auto report = sanitizer_->parse_output(output)) {
    disable(report->message);
  } else if (!output.contains(sanitizer_->clean_summary)) {
    disable("the sanitizer did not report a clean run");
  }
}

std::array<pollfd, 2> worker_process::get_descriptors() const {
  return {{{channel_.get_descriptor(), POLLIN},
           {state_ == state::stopped ? -1 : output_.get_descriptor(), POLLIN}}};
}

/// A sanitizer is a separate process, which completes its report when the worker exits.
std::string worker_process::read_until_exit() {
  channel_.send({message_kind::exit});
  for (pollfd pipe{output_.get_descriptor(), POLLIN}; pipe.fd >= 0 && ::poll(&pipe, 1, 10'000) > 0;
       pipe.fd = output_.get_descriptor()) {
    output_.drain();
  }
  return output_.take();
}

case_result worker_process::complete_job(case_result result, bool must_restart) {
  auto output = output_.take();
  if (sanitizer_ && (must_restart || sanitizer_->parse_output(output))) {
    output += read_until_exit();
    must_restart = true;
  }
  const auto report = sanitizer_ ? sanitizer_->parse_output(output) : std::nullopt;
  if (report && (report->status == case_status::wrong || result.status == case_status::pass)) {
    if (result.status != case_status::crash) result.status = report->status;
    result.message = report->message;
  } else if (result.status == case_status::crash) {
    result.message += find_crash_reason(output);
  }
  result.output = output + result.output;
  job_.reset();
  has_completed_job_ = true;
  must_restart ? kill_process() : set_state(state::idle);
  return result;
}

void worker_process::handle_ready() {
  killed_process_.reset();
  busy_since_.reset();
  const auto output = output_.take();
  if (const auto report = sanitizer_ ? sanitizer_->parse_output(output) : std::nullopt)
    return disable(report->message);
  spdlog::debug("{} is ready: {}", get_device_id(), properties_->name);
  job_ ? dispatch(job(*job_)) : set_state(state::idle);
}

/// The owner may be another run or a killed predecessor. The scheduler starts a stopped worker
/// again once this run holds the GPU lock.
void worker_process::handle_busy_device() {
  kill_process();
  busy_since_ = busy_since_.value_or(clock::now());
  if (clock::now() - *busy_since_ > busy_device_timeout) {
    disable(fmt::format("another process has had exclusive use of the GPU for {} s",
                        busy_device_timeout.count()));
  } else if (job_) {
    start();
  }
}

std::optional<case_result> worker_process::handle_message(const message& received) {
  if (received.type >= message_kind::result && (!job_ || received.case_id != job_->spec.id))
    return std::nullopt;
  switch (received.type) {
    case message_kind::ready:
    case message_kind::device_busy:
      properties_ = from_json_text<device_properties>(received.body);
      properties_->id = get_device_id();
      received.type == message_kind::ready ? handle_ready() : handle_busy_device();
      break;
    case message_kind::device_error: disable(received.body); break;
    default:
      return complete_job(from_json_text<case_result>(received.body),
                          received.type == message_kind::final_result);
  }
  return std::nullopt;
}

/// The result of the job that was running when the worker timed out or exited with `cause`.
case_result worker_process::make_failure(bool timed_out, const std::string& cause) const {
  const bool in_variant = state_ == state::calling;
  const auto* culprit =
      in_variant ? "the variant" : "the problem's code or the loading of a plugin";
  const auto timeout_s =
      in_variant ? job_->spec.settings.timeout_s : get_state_timeout(state_) / 1.0s;
  const auto reason = timed_out ? fmt::format("did not finish within {:g} s", timeout_s)
                                : "ended the process with " + cause;
  const auto frames = !job_->spec.python
                          ? ""
                          : format_python_frames(timed_out ? last_stack_ : python_stack_->take(),
                                                 fs::path(job_->spec.python->file).parent_path());
  return {timed_out ? case_status::timeout : case_status::crash,
          fmt::format("{} {}{}", culprit, reason, frames)};
}

std::optional<case_result> worker_process::handle_exit(bool timed_out) {
  if (!sanitizer_ || timed_out) process_->kill();
  const auto cause = timed_out ? "no response" : process_->wait().to_string();
  if (!timed_out && is_external_kill(process_->wait())) {
    if (wait_for_interruption()) return kill_process(), std::nullopt;
    if (job_ && state_ != state::starting) {
      return complete_job({case_status::machine_error,
                           fmt::format("the worker was killed by {}; out of host memory?", cause)},
                          true);
    }
  }
  if (state_ == state::calling || state_ == state::preparing)
    return complete_job(make_failure(timed_out, cause), true);
  if (state_ == state::starting && python_stack_ && job_ && job_->spec.python) {
    python_stack_.reset();
    const auto lines = split(output_.take(), '\n');
    return complete_job(
        {case_status::machine_error,
         fmt::format("{} could not start as a worker ({}){}", get_python_worker_arguments().front(),
                     cause, lines.empty() ? "" : ": " + lines.back())},
        true);
  }
  // No case was running. The cause may be an earlier case, or a prefetched dataset.
  if (has_prefetched_ || has_completed_job_ || state_ == state::idle) {
    kill_process();
    start();
  } else {
    disable(fmt::format("its worker could not start ({}) {}", cause, output_.take()));
  }
  return std::nullopt;
}

std::optional<case_result> worker_process::poll_result() {
  if (state_ == state::stopped) return std::nullopt;
  output_.drain();
  while (const auto received = channel_.receive(false)) {
    if (auto result = handle_message(*received); result || state_ == state::stopped) return result;
  }
  const bool timed_out = has_timed_out();
  return timed_out || channel_.is_closed() ? handle_exit(timed_out) : std::nullopt;
}

}  // namespace klab
