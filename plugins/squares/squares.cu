// A first kernel: every thread works out one square, and says so.
#include <klab/plugin.hpp>

struct squares : klab::problem {
  klab::size n{*this, "n"};
  klab::output<int> out{*this, "out", n};

  squares() { decline_if(n > 46341, "the square of 46341 does not fit an int"); }

  void reference() {
    for (int i = 0; i < n; ++i) out[i] = i * i;
  }
  klab::work work() const { return {.bytes = out.bytes()}; }
};
KLAB_PROBLEM(squares);

__global__ void square(int n, int* out, bool talk) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = i * i;
  if (talk) printf("thread %d of block %d: %d squared is %d\n", threadIdx.x, blockIdx.x, i, i * i);
}

// One thread an element. printf shows what a kernel does, but costs far more than the work, so only
// a few threads get to talk.
KLAB_VARIANT(squares, naive)(squares& p, klab::launch& launch) {
  launch.over(p.n, square, p.n, p.out, p.n <= 32);
}
