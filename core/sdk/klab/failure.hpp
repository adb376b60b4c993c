#pragma once

#include <cuda_runtime.h>
#include <cstdio>
#include <exception>
#include <type_traits>

#include "abi.h"

namespace klab {
namespace detail {

/// Carries a verdict from inside a plugin to its boundary.
struct failure {
  klab_code code;
  klab_message message;
};

template <class... Values>
[[noreturn]] void fail(klab_code code, const char* format, Values... values) {
  klab_message message{};
  std::snprintf(message.text, sizeof message.text, format, values...);
  throw failure{code, message};
}

inline klab_code code_of(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidValue:
    case cudaErrorLaunchOutOfResources: return KLAB_LAUNCH_ERROR;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorNotSupported: return KLAB_DECLINED;
    default: return KLAB_CRASH;
  }
}

/// Runs `body` on the plugin's side of the boundary, where no exception may escape.
template <class Body>
klab_code guarded(klab_message* message, Body body) noexcept {
  try {
    body();
    return KLAB_OK;
  } catch (const failure& thrown) {
    *message = thrown.message;
    return thrown.code;
  } catch (const std::exception& thrown) {
    std::snprintf(message->text, sizeof message->text, "threw an exception: %s", thrown.what());
  } catch (...) {
    std::snprintf(message->text, sizeof message->text, "threw an exception");
  }
  return KLAB_CRASH;
}

}  // namespace detail

/// Ends the case unless a CUDA runtime or library call succeeded.
template <class Status>
void check(Status status, const char* attempt = "a call") {
  if (status == Status{}) return;
  if constexpr (std::is_same_v<Status, cudaError_t>) {
    cudaGetLastError();  // or the next case would find it
    detail::fail(detail::code_of(status), "%s failed: %s", attempt, cudaGetErrorString(status));
  } else {
    detail::fail(KLAB_CRASH, "%s failed with status %d", attempt, static_cast<int>(status));
  }
}

}  // namespace klab
