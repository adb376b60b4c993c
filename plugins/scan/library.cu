#include <common/cub.hpp>
#ifndef KLAB_CPU
#include <cub/device/device_scan.cuh>
#endif

#include "problem.hpp"

// CUB's scan, which is also a single pass.
KLAB_VARIANT(scan, library, klab::own_shape)([[maybe_unused]] scan& p, klab::launch& launch) {
  launch.needs_gpu();
#ifndef KLAB_CPU
  run_cub(launch, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, p.in.data(), p.out.data(), cub_count(p.n));
  });
#endif
}
