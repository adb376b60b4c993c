// Which tensor-core instructions the kernels have. That depends on the build as well as on the
// GPU, since a new GPU can run PTX that was compiled for an older one.
#pragma once

#include <klab/plugin.hpp>

#if !defined(KLAB_CPU) && __CUDA_ARCH__ >= 800
#define GEMM_HAS_MMA
#endif
#if !defined(KLAB_CPU) && defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define GEMM_HAS_WGMMA
#endif

/// Each includes the earlier ones.
enum class instruction_set { scalar, mma, wgmma };

#if defined(GEMM_HAS_WGMMA)
static __device__ instruction_set loaded_instruction_set = instruction_set::wgmma;
#elif defined(GEMM_HAS_MMA)
static __device__ instruction_set loaded_instruction_set = instruction_set::mma;
#else
static __device__ instruction_set loaded_instruction_set = instruction_set::scalar;
#endif

inline instruction_set get_instruction_set(klab::launch& launch) {
  return launch.once([] {
    instruction_set result{};
    klab::check(cudaMemcpyFromSymbol(&result, loaded_instruction_set, sizeof result),
                "cudaMemcpyFromSymbol");
    return result;
  });
}

inline void require_mma(klab::launch& launch) {
  launch.needs_gpu(8, 0);
  if (get_instruction_set(launch) < instruction_set::mma) {
    launch.decline("needs a build for compute capability 8.0 or later");
  }
}

inline void require_wgmma(klab::launch& launch) {
  launch.needs_gpu(9, 0);
  if (get_instruction_set(launch) < instruction_set::wgmma) {
    launch.decline("needs a build for sm_90a, which only compute capability 9.0 runs");
  }
}
