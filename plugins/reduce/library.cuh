#pragma once

#include <common/cub.hpp>
#ifndef KLAB_CPU
#include <cub/device/device_reduce.cuh>
#endif

#include "variant.cuh"

// CUB's sum: one kernel for the blocks' sums, and one more to add those.
REDUCTION_VARIANT(library, klab::own_shape)([[maybe_unused]] reduction& p, klab::launch& launch) {
  launch.needs_gpu();
#ifndef KLAB_CPU
  run_cub(launch, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, p.in.data(), p.out.data(), cub_count(p.n));
  });
#endif
}
