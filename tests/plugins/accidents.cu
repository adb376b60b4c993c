// Variants that crash, hang, cannot be launched, or work where events cannot see.
#include <unistd.h>
#include <cassert>
#include <csignal>
#include <stdexcept>

#include "kernels.cuh"

#define VARIANT(name)                                               \
  KLAB_VARIANT(copy_floats, name)([[maybe_unused]] copy_floats & p, \
                                  [[maybe_unused]] klab::launch & launch)

VARIANT(null_pointer) { launch.over(p.n, copy_rightly, p.n, p.in, nullptr); }
ELEMENTWISE(copy_floats, asserts, each_element, assert(i != 3); out[i] = in[i])
VARIANT(segfaults) { std::raise(SIGSEGV); }
VARIANT(exits) { std::exit(0); }
VARIANT(throws) { throw std::runtime_error("out of ideas"); }
ELEMENTWISE(copy_floats, outlasts, each_element, if (i == 0) stall(3000000000LL); out[i] = in[i])
VARIANT(host_hangs) { ::sleep(60); }
VARIANT(sleeps_180_ms) {
  ::usleep(180'000);
  launch.over(p.n, copy_rightly, p.n, p.in, p.out);
}
ELEMENTWISE(copy_floats, slow, each_element, if (i == 0) stall(2000000); out[i] = in[i])

VARIANT(huge_block) { launch.with({1, {64, 32}}, copy_rightly, p.n, p.in, p.out); }
VARIANT(huge_shared) { launch.with({4, 256, 1 << 20}, copy_rightly, p.n, p.in, p.out); }
VARIANT(huge_chevrons) { copy_rightly<<<1, 2048>>>(p.n, p.in, p.out); }

ELEMENTWISE(copy_floats, floods, each_element, out[i] = in[i];
            for (int line = 0; line < 50; ++line) printf("\x1b[2J\"flood\", %d\r\n", line))

__global__ void copy_then_stall(int64_t n, const float* in, float* out) {
  if (thread_id() < n) out[thread_id()] = in[thread_id()];
  if (thread_id() == 0) stall(200000);
}

void copy_on_stream(copy_floats& p, klab::launch& launch, unsigned flags) {
  struct stream {
    explicit stream(unsigned with) { klab::check(cudaStreamCreateWithFlags(&handle, with)); }
    stream(const stream&) = delete;
    ~stream() { cudaStreamDestroy(handle); }
    cudaStream_t handle = nullptr;
  };
  const auto& own = launch.once([&] { return stream(flags); });
  copy_then_stall<<<klab::ceil_div(p.n, 256), 256, 0, own.handle>>>(p.n, p.in, p.out);
}
VARIANT(own_stream) { copy_on_stream(p, launch, cudaStreamNonBlocking); }
VARIANT(blocking_stream) { copy_on_stream(p, launch, cudaStreamDefault); }

// The SDK does not see this stream being created, as with one from the driver API.
VARIANT(unseen_stream) {
  static cudaStream_t stream = nullptr;
#ifndef KLAB_CPU
  if (!stream) klab::check(__real_cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
#endif
  copy_then_stall<<<klab::ceil_div(p.n, 256), 256, 0, stream>>>(p.n, p.in, p.out);
}

VARIANT(synchronises) {
  copy(p, launch);
  klab::check(cudaDeviceSynchronize());
}

VARIANT(many_launches) {
  for (int i = 0; i < 300; ++i) copy(p, launch);
}

struct bad_reference : copy_floats {
  void reference() {
    if (n == 2) std::raise(SIGSEGV);
    copy_floats::reference();
  }
};
KLAB_PROBLEM(bad_reference);
KLAB_VARIANT(bad_reference, right)(bad_reference& p, klab::launch& launch) { copy(p, launch); }
