// A buffer that is both read and written. klab restores it before each run.
#include <klab/plugin.hpp>

struct double_in_place : klab::problem {
  klab::size n{*this, "n"};
  klab::in_out<int> data{*this, "data", n};

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) { data[i] *= 2; });
  }
  klab::work work() const { return {.bytes = 2 * data.bytes()}; }
};
KLAB_PROBLEM(double_in_place);

__global__ void double_each(std::int64_t n, int* data) {
  const auto i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= 2;
}

// One thread an element. The grid is rounded up to whole blocks, so the last threads have no
// element and must do nothing.
KLAB_VARIANT(double_in_place, naive)(double_in_place& p, klab::launch& launch) {
  launch.over(p.n, double_each, p.n, p.data);
}
