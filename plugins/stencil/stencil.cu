#include "problem.hpp"

KLAB_PROBLEM(stencil);

constexpr int radius = stencil::radius;

__constant__ float constant_weights[radius];
__device__ float global_weights[radius];

template <bool FromConstant>
__global__ void differentiate(std::int64_t n, const float* in, float* out) {
  extern __shared__ float window[];  // the block's points, and a halo on each side
  const auto first = std::int64_t{blockIdx.x} * blockDim.x;
  for (unsigned i = threadIdx.x; i < blockDim.x + 2 * radius; i += blockDim.x) {
    if (first + i < n + 2 * radius) window[i] = in[first + i];
  }
  __syncthreads();
  if (first + threadIdx.x >= n) return;

  const float* centre = window + threadIdx.x + radius;
  float sum = 0;
#pragma unroll
  for (int r = 1; r <= radius; ++r) {
    const float weight = FromConstant ? constant_weights[r - 1] : __ldg(&global_weights[r - 1]);
    sum += weight * (centre[r] - centre[-r]);
  }
  out[first + threadIdx.x] = sum;
}

template <bool FromConstant>
void with_weights_in(float (&symbol)[radius], stencil& p, klab::launch& launch) {
  launch.once([&] { klab::check(cudaMemcpyToSymbol(symbol, stencil::weights, sizeof symbol)); });
  auto shape = launch.shape(p.n);
  shape.shared_bytes = (shape.block.x + 2 * radius) * sizeof(float);
  launch.with(shape, differentiate<FromConstant>, p.n, p.in, p.out);
}

// A value in constant memory can be an operand of the multiplication, with no load at all. It wins
// when all lanes of a warp want the same value, as here; different values are served one by one.
KLAB_VARIANT(stencil, constant)(stencil& p, klab::launch& launch) {
  with_weights_in<true>(constant_weights, p, launch);
}

// Each weight is a load through the read-only cache. That is the better place for a table in which
// lanes look up different entries.
KLAB_VARIANT(stencil, read_only)(stencil& p, klab::launch& launch) {
  with_weights_in<false>(global_weights, p, launch);
}
