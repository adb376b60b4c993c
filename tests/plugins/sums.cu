// Floating-point sums: right in any order, and wrong by as little as one element.
#include "kernels.cuh"

struct float_sum : klab::problem {
  klab::size n{*this, "n"};
  klab::input<float> in{*this, "in", n};
  klab::output<float> out{*this, "out"};

  float_sum() { out.sum_of(n, in); }
  void reference() {
    double sum = 0;
    for (int64_t i = 0; i < n; ++i) sum += in[i];
    out[0] = static_cast<float>(sum);
  }
};
KLAB_PROBLEM(float_sum);

enum class flaw {
  none,
  drops_block,
  drops_element,
  reads_past_end,
  no_barrier,
  split_barrier,
  rounds
};

/// Each thread adds `each` neighbours; a tree adds the block, and atomics the blocks.
template <flaw Flaw>
__global__ void sum_blocks(int64_t n, const float* in, float* out, int each) {
  __shared__ float sums[256];
  const int64_t end = n + (Flaw == flaw::reads_past_end) - (Flaw == flaw::drops_element);
  float own = 0;
  for (int64_t i = thread_id() * each; i < (thread_id() + 1) * each && i < end; ++i) {
    own += Flaw == flaw::rounds ? __int_as_float(__float_as_int(in[i]) & ~0x1FFF) : in[i];
  }
  sums[threadIdx.x] = own;
  for (unsigned half = 128; half > 0; half /= 2) {
    if constexpr (Flaw == flaw::split_barrier) {
      if (threadIdx.x < 128) __syncthreads();
    }
    if constexpr (Flaw != flaw::no_barrier) __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0 && !(Flaw == flaw::drops_block && blockIdx.x == 1)) atomicAdd(out, sums[0]);
}

#define SUM(name, which, each)                                                              \
  KLAB_VARIANT(float_sum, name, klab::own_shape)(float_sum & p, klab::launch & launch) {    \
    launch.with({klab::ceil_div(p.n, 256 * each), 256}, sum_blocks<flaw::which>, p.n, p.in, \
                launch.zeroed(p.out), each);                                                \
  }
SUM(tree, none, 1)
SUM(runs, none, 64)
SUM(drops_block, drops_block, 1)
SUM(drops_element, drops_element, 64)
SUM(reads_past_end, reads_past_end, 1)
SUM(no_barrier, no_barrier, 1)
SUM(split_barrier, split_barrier, 1)
SUM(rounds, rounds, 1)

struct product : klab::problem {
  klab::size m{*this, "m"};
  klab::size k{*this, "k"};
  klab::input<float> a{*this, "a", m, k};
  klab::input<float> b{*this, "b", k, m};
  klab::output<float> c{*this, "c", m, m};

  product() { c.sum_of(k, a, b); }
  void reference() {
    for (int64_t i = 0; i < m * m; ++i) {
      double sum = 0;
      for (int64_t j = 0; j < k; ++j) sum += double{a[i / m * k + j]} * b[j * m + i % m];
      c[i] = static_cast<float>(sum);
    }
  }
};
KLAB_PROBLEM(product);

__global__ void multiply(int m, int k, const float* a, const float* b, float* c, int kept_bits) {
  const auto i = thread_id();
  if (i >= m * m) return;
  float sum = 0;
  for (int j = k - 1; j >= 0; --j) {
    sum = fmaf(__int_as_float(__float_as_int(a[i / m * k + j]) & kept_bits), b[j * m + i % m], sum);
  }
  c[i] = sum;
}
KLAB_VARIANT(product, backwards)(product& p, klab::launch& launch) {
  launch.over(p.m * p.m, multiply, p.m, p.k, p.a, p.b, p.c, ~0);
}
KLAB_VARIANT(product, tf32)(product& p, klab::launch& launch) {
  launch.over(p.m * p.m, multiply, p.m, p.k, p.a, p.b, p.c, ~0x1FFF);
}
