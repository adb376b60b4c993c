// From scalar multiply-adds to three generations of tensor-core instructions.
#include "hopper/plan.hpp"
#include "instruction_set.cuh"
#include "mma_sync.cuh"
#include "scalar.cuh"
#include "wmma.cuh"

#ifndef KLAB_CPU
#include "hopper/launch.cuh"
#endif

// Converts to float and multiplies as sgemm does, so the narrow type saves only bandwidth.
KLAB_VARIANT(gemm_bf16, scalar, klab::own_shape)(gemm_bf16& p, klab::launch& launch) {
  scalar::multiply(p, launch);
}

// Tensor cores through the portable API. They idle while a block waits for its next tiles.
KLAB_VARIANT(gemm_bf16, wmma, klab::own_shape)(gemm_bf16& p, klab::launch& launch) {
  require_mma(launch);
  warp_fragments::multiply(p, launch);
}

// Loads overlap the arithmetic, but every operand still passes through registers, and the same
// warps compute addresses, copy and multiply.
KLAB_VARIANT(gemm_bf16, mma_sync, klab::own_shape)(gemm_bf16& p, klab::launch& launch) {
  require_mma(launch);
  async_mma::multiply(p, launch);
}

// The TMA computes the addresses, and the tensor cores read shared memory themselves. With a block
// for each tile, they still idle during its first loads and its stores.
KLAB_VARIANT(gemm_bf16, wgmma, klab::own_shape)
([[maybe_unused]] gemm_bf16& p, klab::launch& launch) {
  require_wgmma(launch);
#ifndef KLAB_CPU
  hopper::multiply_tiles<hopper::tiling<128, 128>>(p, launch, {});
#endif
}

// The same kernel with persistent blocks, which store one tile while they multiply the next, and
// with a tile and a cluster that suit the size. Other GPUs get the best kernel that they can run.
KLAB_VARIANT(gemm_bf16, best, klab::own_shape)(gemm_bf16& p, klab::launch& launch) {
  [[maybe_unused]] const auto params = hopper::get_plan_params(launch);
  const instruction_set instructions = get_instruction_set(launch);
#ifndef KLAB_CPU
  if (instructions == instruction_set::wgmma) {
    const auto plan = launch.once([&] { return hopper::choose_plan(p, params, launch.sms()); });
    return hopper::multiply(p, launch, plan);
  }
#endif
  if (instructions == instruction_set::mma) return async_mma::multiply(p, launch);
  scalar::multiply(p, launch);
}
