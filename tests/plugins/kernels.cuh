// What the test plugins share.
#pragma once

#include <ctime>
#include <klab/plugin.hpp>

using std::int64_t;

__device__ inline int64_t thread_id() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Calls `body` on every thread of a grid that covers n, those past n too.
template <class Body>
__global__ void on_each_thread(Body body) {
  body(thread_id());
}

template <class Body>
void each_thread(klab::launch& launch, int64_t n, Body body) {
  launch.over(n, on_each_thread<Body>, body);
}

/// The same, with the bounds check.
template <class Body>
__global__ void on_each_element(int64_t n, Body body) {
  if (thread_id() < n) body(thread_id());
}

template <class Body>
void each_element(klab::launch& launch, int64_t n, Body body) {
  launch.over(n, on_each_element<Body>, n, body);
}

/// How many times this case has called the variant, this call included.
inline int call_number(klab::launch& launch) {
  return ++launch.once([] { return 0; });
}

/// Keeps the calling thread busy for a bounded time.
__device__ inline void stall(long long nanoseconds) {
  const auto now = [] {
#ifdef KLAB_CPU
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
#else
    long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
#endif
  };
  for (const auto start = now(); now() - start < nanoseconds;) continue;
}

/// out = in, exactly. Several plugins hold variants of it; `wrong_values` holds the problem.
struct copy_floats : klab::problem {
  klab::size n{*this, "n"};
  klab::input<float> in{*this, "in", n};
  klab::output<float> out{*this, "out", n};

  copy_floats() { out.exact(); }
  void reference() {
    for (int64_t i = 0; i < n; ++i) out[i] = in[i];
  }
};

static __global__ void copy_rightly(int64_t n, const float* in, float* out) {
  if (thread_id() < n) out[thread_id()] = in[thread_id()];
}

inline void copy(copy_floats& p, klab::launch& launch) {
  launch.over(p.n, copy_rightly, p.n, p.in, p.out);
}

/// A variant whose kernel is one statement on element `i`, with `n`, `in` and `out` at hand.
#define ELEMENTWISE(problem, name, each, ...)                       \
  KLAB_VARIANT(problem, name)(problem & p, klab::launch & launch) { \
    [[maybe_unused]] const int64_t n = p.n;                         \
    [[maybe_unused]] auto* in = p.in.data();                        \
    auto* out = p.out.data();                                       \
    each(launch, n, [=] __device__(int64_t i) { __VA_ARGS__; });    \
  }
