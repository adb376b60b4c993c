#include "runner/python_worker.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <algorithm>
#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "compiler/installation.hpp"
#include "compiler/python.hpp"

namespace klab {

std::vector<std::string> get_python_worker_arguments() {
  const auto interpreter = find_python_interpreter();
  if (!interpreter) throw machine_error(describe_missing_interpreter());
  return {*interpreter, "-u", get_python_script("klab_worker.py"),
          get_install_path("lib/klab/libklab_worker.so")};
}

python_stack_file::python_stack_file() : file_(create_memory_file("python-stack")) {
  if (::fcntl(file_.get(), F_SETFL, O_APPEND) != 0)
    throw_system_error("create a file for Python's stack");
}

std::string python_stack_file::take() const {
  std::string text(1 << 16, '\0');
  text.resize(std::max<ssize_t>(0, ::pread(file_.get(), text.data(), text.size(), 0)));
  if (!text.empty() && ::ftruncate(file_.get(), 0) != 0) throw_system_error("clear Python's stack");
  return text;
}

std::string python_stack_file::request_stack(pid_t worker_id) const {
  constexpr int max_poll_count = 200;
  take();
  ::tgkill(worker_id, worker_id, SIGUSR2);  // the main thread runs the variant
  // The last frame is klab's script, unless the stack is truncated.
  const auto is_complete = [&] {
    const auto text = read_file(fmt::format("/proc/self/fd/{}", file_.get()));
    return text.ends_with("  ...\n") ||
           (text.contains("klab_worker.py") && text.ends_with(" in <module>\n"));
  };
  for (int poll_count = 0; poll_count < max_poll_count && !is_complete(); ++poll_count)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return take();
}

bool is_python_compiling(const std::string& stack) {
  constexpr std::array compiler_paths{"/torch/_dynamo/convert_frame.py",
                                      "/torch/_dynamo/symbolic_convert.py",
                                      "/torch/_dynamo/output_graph.py",
                                      "/torch/_inductor/compile_fx.py",
                                      "/torch/_inductor/runtime/triton_heuristics.py",
                                      "/torch/utils/cpp_extension.py",
                                      "/triton/compiler/",
                                      "/triton/runtime/build.py",
                                      "/triton/testing.py",
                                      "/cupy/cuda/compiler.py",
                                      "/jax/_src/compiler.py",
                                      "/numba/core/compiler"};
  // The frames start with the innermost, and klab's own script may be in a package.
  const auto imports = stack.substr(0, stack.rfind("importlib._bootstrap") + 1);
  const auto is_package_body = [](const std::string& frame) {
    return frame.contains("-packages/") && frame.ends_with(" in <module>");
  };
  // Only its compiler takes PyTorch past the depth at which a stack is truncated.
  return std::ranges::any_of(compiler_paths, [&](auto* path) { return stack.contains(path); }) ||
         std::ranges::any_of(split(imports, '\n'), is_package_body) ||
         (stack.ends_with("  ...\n") && stack.contains("/torch/"));
}

std::string format_python_frames(const std::string& stack, const fs::path& directory) {
  constexpr std::size_t max_frame_count = 3;
  constexpr std::string_view separator = "\", line ";
  constexpr std::string_view prefix = "  File \"";
  const auto base = (directory / "").string();
  std::vector<std::string> frames;
  for (const auto& line : split(stack, '\n')) {
    const auto path_end = line.rfind(separator);
    if (!line.starts_with(prefix) || path_end == std::string::npos) continue;
    const auto path = line.substr(prefix.size(), path_end - prefix.size());
    const auto rest = path.starts_with(base) ? path.substr(base.size() - 1) : path;
    if (!path.starts_with('/') || rest.contains("-packages/") || rest.contains("/python3.") ||
        path.contains("/python/klab_"))
      continue;
    frames.push_back(fs::path(path).filename().string() + ':' +
                     line.substr(path_end + separator.size()));
  }
  frames.resize(std::min(frames.size(), max_frame_count));
  return frames.empty() ? "" : "; at " + join(frames, ", called from ");
}

}  // namespace klab
