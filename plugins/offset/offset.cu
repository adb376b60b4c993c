// Memory moves in sectors of 32 bytes, four to a cache line. A warp that starts off a boundary
// touches five sectors for its 128 bytes, in two lines.
#include "problem.hpp"

KLAB_PROBLEM(offset_read);
KLAB_PROBLEM(offset_write);

template <int Each>
__global__ void add_shifted(std::int64_t n, const float* a, const float* b, float* c) {
  const auto first = std::int64_t{blockIdx.x} * blockDim.x * Each + threadIdx.x;
  float sums[Each];
#pragma unroll
  for (int j = 0; j < Each; ++j) {
    const auto i = first + j * blockDim.x;
    sums[j] = i < n ? a[i] + b[i] : 0;
  }
#pragma unroll
  for (int j = 0; j < Each; ++j) {
    const auto i = first + j * blockDim.x;
    if (i < n) c[i] = sums[j];
  }
}

template <int Each, class Problem>
void shifted(Problem& p, klab::launch& launch) {
  launch.over(klab::ceil_div(p.n, Each), add_shifted<Each>, p.n, p.a.data() + p.read_from,
              p.b.data() + p.read_from, p.c.data() + p.write_from);
}

// One thread an element.
KLAB_VARIANT(offset_read, naive)(offset_read& p, klab::launch& launch) { shifted<1>(p, launch); }
KLAB_VARIANT(offset_write, naive)(offset_write& p, klab::launch& launch) { shifted<1>(p, launch); }

// Two or four elements a thread, all loaded before any is stored. More loads are in flight, which
// on large data gains more than any offset loses.
KLAB_VARIANT(offset_read, unroll2)(offset_read& p, klab::launch& launch) { shifted<2>(p, launch); }
KLAB_VARIANT(offset_read, unroll4)(offset_read& p, klab::launch& launch) { shifted<4>(p, launch); }
KLAB_VARIANT(offset_write, unroll2)(offset_write& p, klab::launch& launch) {
  shifted<2>(p, launch);
}
KLAB_VARIANT(offset_write, unroll4)(offset_write& p, klab::launch& launch) {
  shifted<4>(p, launch);
}
