// A tensor of any shape is one flat array to an element-wise kernel.
#include <klab/plugin.hpp>

struct add_constant : klab::problem {
  klab::size channels{*this, "channels"};
  klab::size height{*this, "height"};
  klab::size width{*this, "width"};
  klab::input<float> x{*this, "x", channels, height, width};
  klab::output<float> y{*this, "y", channels, height, width};

  void reference() {
    klab::parallel_for(x.count(), [&](std::int64_t i) { y[i] = x[i] + 10; });
  }
  klab::work work() const { return {.bytes = x.bytes() + y.bytes(), .flops = x.count()}; }
};
KLAB_PROBLEM(add_constant);

__global__ void add_one_each(std::int64_t n, const float* x, float* y) {
  const auto i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + 10;
}

// One thread an element: right only while the grid has at least as many threads as elements.
KLAB_VARIANT(add_constant, naive)(add_constant& p, klab::launch& launch) {
  launch.over(p.x.count(), add_one_each, p.x.count(), p.x, p.y);
}

__global__ void add_in_strides(std::int64_t n, const float* x, float* y) {
  const auto stride = std::int64_t{gridDim.x} * blockDim.x;
  for (auto i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    y[i] = x[i] + 10;
  }
}

// Each thread steps on by the size of the whole grid, so any grid covers any data.
KLAB_VARIANT(add_constant, grid_stride)(add_constant& p, klab::launch& launch) {
  launch.over(p.x.count(), add_in_strides, p.x.count(), p.x, p.y);
}
