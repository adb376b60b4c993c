// The protocol between the supervisor and a worker.
#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"

namespace klab {

struct message {
  enum class kind : char {
    // To the worker:
    prefetch,  ///< a later job, whose dataset it may generate while its device initializes
    job,
    exit,
    // To the supervisor:
    ready,         ///< the device_properties
    device_busy,   ///< the same, but another process has the GPU in exclusive mode
    device_error,  ///< why the device cannot be opened
    result,
    final_result,  ///< a result after which the worker must be replaced
  };
  kind type;
  std::string body;
  std::string case_id;  ///< of a job or a result
};

/// One end of a socket that carries messages.
class channel {
 public:
  explicit channel(unique_fd socket = unique_fd()) : socket_(std::move(socket)) {}

  /// Does nothing if the peer has closed the socket, which receive() detects.
  void send(const message& sent) const;
  /// Empty if the peer has closed the socket or, without `wait`, no message is complete yet.
  std::optional<message> receive(bool wait);

  bool is_closed() const { return closed_; }
  int get_descriptor() const { return socket_.get(); }

 private:
  unique_fd socket_;
  std::string received_;
  bool closed_ = false;
};

}  // namespace klab
