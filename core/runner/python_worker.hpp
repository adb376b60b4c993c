// The supervisor's side of a worker that is a Python interpreter.
#pragma once

#include "base/process.hpp"

namespace klab {

/// What replaces `klab worker` in the command line. Throws machine_error without an interpreter.
std::vector<std::string> get_python_worker_arguments();

/// The file to which the interpreter writes its stack, after a fatal signal or on request.
class python_stack_file {
 public:
  python_stack_file();

  /// The worker's descriptor 5.
  int get_descriptor() const { return file_.get(); }
  /// Returns what was written since the last call.
  std::string take() const;
  /// Signals the interpreter, and waits briefly for its stack.
  std::string request_stack(pid_t worker_id) const;

 private:
  unique_fd file_;
};

/// Whether `stack` is inside a package's import or a JIT compiler.
bool is_python_compiling(const std::string& stack);

/// "; at k.py:3 in f, called from k.py:7 in g", for the innermost frames of `stack` that are in no
/// installed package, other than one that holds `directory`. Empty if there are none.
std::string format_python_frames(const std::string& stack, const fs::path& directory);

}  // namespace klab
