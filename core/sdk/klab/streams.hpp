// Work on a non-blocking stream passes the events that klab records on the default stream, and
// would get too short a time. Plugins are linked with --wrap for the three calls below, so klab
// knows when one has such a stream and times it by the wall clock.
#pragma once

#include <cuda_runtime.h>

namespace klab::detail {

struct __attribute__((visibility("hidden"))) side_streams {
  static inline int open = 0;
  static inline int ever_made = 0;

  static cudaError_t made(cudaError_t status, unsigned flags) {
    const bool non_blocking = status == cudaSuccess && (flags & cudaStreamNonBlocking) != 0;
    open += non_blocking;
    ever_made += non_blocking;
    return status;
  }
};

}  // namespace klab::detail

#ifndef KLAB_CPU
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {
__attribute__((weak)) cudaError_t __real_cudaStreamCreateWithFlags(cudaStream_t*, unsigned);
__attribute__((weak)) cudaError_t __real_cudaStreamCreateWithPriority(cudaStream_t*, unsigned, int);
__attribute__((weak)) cudaError_t __real_cudaStreamDestroy(cudaStream_t);

__attribute__((used)) inline cudaError_t __wrap_cudaStreamCreateWithFlags(cudaStream_t* stream,
                                                                          unsigned flags) {
  return klab::detail::side_streams::made(__real_cudaStreamCreateWithFlags(stream, flags), flags);
}

__attribute__((used)) inline cudaError_t __wrap_cudaStreamCreateWithPriority(cudaStream_t* stream,
                                                                             unsigned flags,
                                                                             int priority) {
  return klab::detail::side_streams::made(
      __real_cudaStreamCreateWithPriority(stream, flags, priority), flags);
}

__attribute__((used)) inline cudaError_t __wrap_cudaStreamDestroy(cudaStream_t stream) {
  unsigned flags = 0;
  cudaStreamGetFlags(stream, &flags);
  klab::detail::side_streams::open -= (flags & cudaStreamNonBlocking) != 0;
  return __real_cudaStreamDestroy(stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif
