#include <common/cub.hpp>
#ifndef KLAB_CPU
#include <cub/device/device_histogram.cuh>
#endif

#include "problem.hpp"

// CUB's histogram of even bins.
KLAB_VARIANT(histogram, library, klab::own_shape)([[maybe_unused]] histogram& p,
                                                  klab::launch& launch) {
  launch.needs_gpu();
#ifndef KLAB_CPU
  run_cub(launch, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, p.in.data(), p.bins.data(),
                                               histogram::bin_count + 1, 0, histogram::bin_count,
                                               cub_count(p.n));
  });
#endif
}
