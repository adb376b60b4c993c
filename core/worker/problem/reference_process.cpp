#include "worker/problem/reference_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "model/json.hpp"

namespace klab {

unique_memory map_shared_memory(int descriptor, std::int64_t bytes) {
  void* mapping = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (mapping == MAP_FAILED) throw_system_error("map the reference's memory");
  return {static_cast<std::byte*>(mapping), [=](std::byte*) { ::munmap(mapping, bytes); }};
}

reference_process::reference_process(command child_command) {
  auto output = make_pipe();
  output_pipe_ = std::move(output.read);
  ::fcntl(output_pipe_.get(), F_SETFL, O_NONBLOCK);
  auto [own_socket, child_socket] = make_socket_pair();
  socket_ = std::move(own_socket);
  memory_file_ = create_memory_file("klab-reference");
  // A second process on the GPU would disturb the timing, and fail in exclusive-process mode.
  child_command.environment.emplace_back("CUDA_VISIBLE_DEVICES=");
  child_.emplace(
      child_command,
      std::vector{output.write.get(), output.write.get(), child_socket.get(), memory_file_.get()},
      watchdog_.get_group());
}

std::byte* reference_process::resize_memory(std::int64_t bytes) {
  if (bytes == memory_bytes_) return memory_.get();
  if (const auto free_bytes = get_free_host_bytes() + memory_bytes_; bytes > free_bytes) {
    throw case_failure(case_status::skipped,
                       "out of memory: the reference needs {} of host memory, and {} is free",
                       format_bytes(static_cast<double>(bytes)),
                       format_bytes(static_cast<double>(free_bytes)));
  }
  if (::ftruncate(memory_file_.get(), bytes) != 0) throw_system_error("resize a file in memory");
  memory_ = map_shared_memory(memory_file_.get(), bytes);
  memory_bytes_ = bytes;
  return memory_.get();
}

void reference_process::read_output() {
  constexpr std::size_t max_output_bytes = 4 << 10;
  std::array<char, 1 << 16> chunk;  // the capacity of a pipe
  const auto count = ::read(output_pipe_.get(), chunk.data(), chunk.size());
  if (count == 0) output_pipe_ = unique_fd();
  if (count > 0)
    output_.append(chunk.data(), std::min<std::size_t>(count, max_output_bytes - output_.size()));
}

std::optional<std::string> reference_process::read_reply(double timeout_s) {
  using clock = std::chrono::steady_clock;
  const auto deadline = clock::now() + std::chrono::duration<double>(timeout_s);
  for (std::string line; clock::now() < deadline;) {
    std::array<pollfd, 2> sources{{{socket_.get(), POLLIN}, {output_pipe_.get(), POLLIN}}};
    ::poll(sources.data(), sources.size(), 100);
    read_output();
    if (sources[0].revents == 0) {
      // A process that the child has forked keeps the socket open.
      siginfo_t exited{};
      ::waitid(P_PID, child_->id(), &exited, WEXITED | WNOHANG | WNOWAIT);
      if (exited.si_pid != 0) return line;
      continue;
    }
    std::array<char, 1 << 12> chunk;
    const auto count = ::read(socket_.get(), chunk.data(), chunk.size());
    if (count > 0) line.append(chunk.data(), count);
    if (count <= 0 || line.ends_with('\n')) return line;
  }
  return std::nullopt;
}

reference_reply reference_process::call(const reference_request& request, double timeout_s) {
  output_.clear();
  const auto text = to_json_text(request) + '\n';
  ::send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);  // read_reply sees a failure
  auto line = read_reply(timeout_s);
  if (line && line->ends_with('\n')) return from_json_text<reference_reply>(*line);

  has_ended_ = true;
  has_timed_out_ = !line;
  std::string location;
  if (has_timed_out_) {
    ::kill(child_->id(), SIGINT);  // Python replies with the line that it was executing
    line = read_reply(1);
    if (line && line->ends_with('\n')) location = from_json_text<reference_reply>(*line).error;
    child_->kill();
    return {
        fmt::format("did not finish within {:g} s{}; `timeout` under `reference` sets the limit",
                    timeout_s, location)};
  }
  child_->kill();
  const auto status = child_->wait();
  read_output();
  const auto lines = split(output_, '\n');
  return {fmt::format("ended its process with {}{}", status.to_string(),
                      status.signal == SIGKILL ? "; out of host memory?"
                      : lines.empty() ? ""
                                      : ", after it printed: " + lines.back().substr(0, 300))};
}

}  // namespace klab
