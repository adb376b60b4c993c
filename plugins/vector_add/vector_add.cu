#include "problem.hpp"

#if !defined(KLAB_CPU) && __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>
#define HAVE_DEVICE_TRANSFORM
#endif

KLAB_PROBLEM(vector_add);

__global__ void add_one_each(std::int64_t n, const float* a, const float* b, float* c) {
  const auto i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// One thread an element. As good as any while the data is too small to keep the memory busy.
KLAB_VARIANT(vector_add, naive)(vector_add& p, klab::launch& launch) {
  launch.over(p.n, add_one_each, p.n, p.a, p.b, p.c);
}

__global__ void add_in_strides(std::int64_t n, const float* a, const float* b, float* c) {
  const auto stride = std::int64_t{gridDim.x} * blockDim.x;
  for (auto i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    c[i] = a[i] + b[i];
  }
}

// Right with any grid. With `grid: occupancy` it wins where blocks are small, since it starts far
// fewer of them.
KLAB_VARIANT(vector_add, grid_stride)(vector_add& p, klab::launch& launch) {
  launch.over(p.n, add_in_strides, p.n, p.a, p.b, p.c);
}

__global__ void add_four_each(std::int64_t n, const float* __restrict__ a,
                              const float* __restrict__ b, float* __restrict__ c) {
  const auto i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // The last few elements get a thread each, whose loads are in flight together with the others.
  const bool has_rest = i < (n & 3);
  const float of_a = has_rest ? a[n - 1 - i] : 0;
  const float of_b = has_rest ? b[n - 1 - i] : 0;
  if (4 * i + 4 <= n) {
    const float4 x = reinterpret_cast<const float4*>(a)[i];
    const float4 y = reinterpret_cast<const float4*>(b)[i];
    reinterpret_cast<float4*>(c)[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  }
  if (has_rest) c[n - 1 - i] = of_a + of_b;
}

// Sixteen bytes a load keep four times as much data in flight for each thread, which is what it
// takes to fill the memory bus. It wins from about a million elements.
KLAB_VARIANT(vector_add, best, klab::own_shape)(vector_add& p, klab::launch& launch) {
  // Blocks of 768 leave a quarter of an H200's threads unused, which on large data gains 0.5%.
  const int threads = p.n > 1 << 26 ? 768 : 256;
  launch.with({klab::ceil_div(p.n, 4 * threads), threads}, add_four_each, p.n, p.a, p.b, p.c);
}

// CUB's element-wise transform.
KLAB_VARIANT(vector_add, library, klab::own_shape)([[maybe_unused]] vector_add& p,
                                                   klab::launch& launch) {
  launch.needs_gpu();
#ifdef HAVE_DEVICE_TRANSFORM
  klab::check(cub::DeviceTransform::Transform(cuda::std::make_tuple(p.a.data(), p.b.data()),
                                              p.c.data(), p.c.count(), cuda::std::plus<float>()));
#else
  launch.decline("this CUDA Toolkit has no cub::DeviceTransform");
#endif
}
