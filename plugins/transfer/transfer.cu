#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(transfer);

using klab::host_memory;

void upload(transfer& p, klab::launch& launch, host_memory kind) {
  klab::check(cudaMemcpy(p.out, launch.on_host(p.in, kind), p.in.bytes(), cudaMemcpyHostToDevice));
}

void download(transfer& p, klab::launch& launch, host_memory kind) {
  klab::check(cudaMemcpy(launch.on_host(p.out, kind), p.in, p.in.bytes(), cudaMemcpyDeviceToHost));
}

// Memory from malloc may be paged out, so the driver passes it through a pinned buffer of its own.
// That extra copy on the host sets the pace. It is good enough for small or rare transfers.
KLAB_VARIANT(transfer, up_pageable, klab::own_shape)(transfer& p, klab::launch& launch) {
  upload(p, launch, host_memory::pageable);
}
KLAB_VARIANT(transfer, down_pageable, klab::own_shape)(transfer& p, klab::launch& launch) {
  download(p, launch, host_memory::pageable);
}

// The copy engine reaches memory from cudaMallocHost by itself, at the speed of the bus. It wins
// for any large buffer that is used more than once: pinning it is slow.
KLAB_VARIANT(transfer, up_pinned, klab::own_shape)(transfer& p, klab::launch& launch) {
  upload(p, launch, host_memory::pinned);
}
KLAB_VARIANT(transfer, down_pinned, klab::own_shape)(transfer& p, klab::launch& launch) {
  download(p, launch, host_memory::pinned);
}

// For scale: both buffers are on the device. Its memory does the reading and the writing, so it
// moves twice the bytes that are counted.
KLAB_VARIANT(transfer, within_device, klab::own_shape)(transfer& p, klab::launch&) {
  klab::check(cudaMemcpyAsync(p.out, p.in, p.in.bytes(), cudaMemcpyDeviceToDevice));
}

__global__ void copy_each(std::int64_t n, const float* in, float* out) {
  const auto i = thread_in_grid();
  if (i < n) out[i] = in[i];
}

// A kernel reads or writes host memory itself, across the bus. It saves a step for data that is
// touched once, in order; a second read would cross the bus again.
KLAB_VARIANT(transfer, up_mapped)(transfer& p, klab::launch& launch) {
  launch.over(p.n, copy_each, p.n, launch.on_host(p.in, host_memory::mapped), p.out);
}
KLAB_VARIANT(transfer, down_mapped)(transfer& p, klab::launch& launch) {
  launch.over(p.n, copy_each, p.n, p.in, launch.on_host(p.out, host_memory::mapped));
}
