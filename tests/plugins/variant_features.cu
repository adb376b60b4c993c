// One right variant for each thing that a variant can ask of the SDK.
#include "kernels.cuh"

#define VARIANT(name) \
  KLAB_VARIANT(copy_floats, name)(copy_floats & p, [[maybe_unused]] klab::launch & launch)

VARIANT(two_launches) {
  float* between = launch.scratch<float>(p.n);
  launch.over(p.n, copy_rightly, p.n, p.in, between);
  launch.over(p.n, copy_rightly, p.n, between, p.out);
}

VARIANT(chevrons) {
  const auto shape = launch.shape(p.n, copy_rightly);
  copy_rightly<<<shape.grid, shape.block>>>(p.n, p.in, p.out);
}

VARIANT(runtime_call) {
  klab::check(cudaMemcpyAsync(p.out, p.in, p.out.bytes(), cudaMemcpyDeviceToDevice));
}

__constant__ float factor;
__global__ void scale(int64_t n, const float* in, float* out) {
  if (thread_id() < n) out[thread_id()] = factor * in[thread_id()];
}
VARIANT(set_up) {
  launch.once([] {
    const float one = 1;
    klab::check(cudaMemcpyToSymbol(factor, &one, sizeof one));
    std::fputs("set up\n", stderr);
  });
  launch.over(p.n, scale, p.n, p.in, p.out);
}

VARIANT(zeroed_scratch) {
  const float* in = p.in;
  float* out = p.out;
  float* zeros = launch.zeroed_scratch<float>(p.n);
  each_element(launch, p.n, [=] __device__(int64_t i) { out[i] = zeros[i] += in[i]; });
}

VARIANT(destroys) {
  float* in = launch.destroys(p.in);
  float* out = p.out;
  each_element(launch, p.n, [=] __device__(int64_t i) {
    out[i] = in[i];
    in[i] = 0;
  });
}

VARIANT(host_loop) {
  const float* in = p.in;
  float* out = p.out;
  const int64_t n = p.n;
  int* done = launch.zeroed_scratch<int>(1);
  for (int seen = 0; seen < n;) {
    each_element(launch, 300, [=] __device__(int64_t i) {
      if (seen + i >= n) return;
      out[seen + i] = in[seen + i];
      atomicAdd(done, 1);
    });
    klab::check(cudaMemcpy(&seen, done, sizeof seen, cudaMemcpyDeviceToHost));
  }
}

__global__ void through_shared(int64_t n, const float* in, float* out, int skip) {
  extern __shared__ float tile[];
  if (thread_id() < n) tile[skip + threadIdx.x] = in[thread_id()];
  __syncthreads();
  if (thread_id() < n) out[thread_id()] = tile[skip + threadIdx.x];
}
VARIANT(large_shared) {
  constexpr int skip = 15000;
  auto shape = launch.shape(p.n, through_shared);
  shape.shared_bytes = (skip + shape.block.count()) * sizeof(float);
  launch.with(shape, through_shared, p.n, p.in, p.out, skip);
}

void round_trip(copy_floats& p, klab::launch& launch, klab::host_memory kind) {
  float* staged = launch.scratch<float>(p.n);
  klab::check(
      cudaMemcpyAsync(staged, launch.on_host(p.in, kind), p.in.bytes(), cudaMemcpyHostToDevice));
  klab::check(
      cudaMemcpyAsync(launch.on_host(p.out, kind), staged, p.out.bytes(), cudaMemcpyDeviceToHost));
}
VARIANT(pageable) { round_trip(p, launch, klab::host_memory::pageable); }
VARIANT(pinned) { round_trip(p, launch, klab::host_memory::pinned); }
VARIANT(mapped) {
  constexpr auto kind = klab::host_memory::mapped;
  launch.over(p.n, copy_rightly, p.n, launch.on_host(p.in, kind), launch.on_host(p.out, kind));
}
VARIANT(overruns_host) {
  round_trip(p, launch, klab::host_memory::pinned);
  klab::check(cudaDeviceSynchronize());
  p.out[p.n] = 0;
}

VARIANT(tuned) {
  launch.with({klab::ceil_div(p.n, 32), launch.param("threads", 32)}, copy_rightly, p.n, p.in,
              p.out);
}

VARIANT(declines) {
  if (p.n % 256 != 0) launch.decline("n must be a multiple of 256");
  copy(p, launch);
}
VARIANT(gpu_only) {
  launch.needs_gpu();
  copy(p, launch);
}
VARIANT(future_gpu) {
  launch.needs_gpu(99, 0);
  copy(p, launch);
}
