#ifndef KLAB_CPU
#include <common/cublas.hpp>
#endif

#include "problem.hpp"

// cuBLAS is column-major, so it computes b·a. By default it may round partial sums to bfloat16,
// which is not float accumulation.
KLAB_VARIANT(gemm_bf16, library, klab::own_shape)
([[maybe_unused]] gemm_bf16& p, klab::launch& launch) {
  launch.needs_gpu(8, 0);
#ifndef KLAB_CPU
  const float one = 1;
  const float zero = 0;
  const int n = int(p.n);
  const int k = int(p.k);
  const auto handle = cublas(launch);
  klab::check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
              "cublasSetMathMode");
  klab::check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, int(p.m), k, &one, p.b, CUDA_R_16BF,
                           n, p.a, CUDA_R_16BF, k, &zero, p.c, CUDA_R_16BF, n, CUBLAS_COMPUTE_32F,
                           CUBLAS_GEMM_DEFAULT),
              "cublasGemmEx");
#endif
}
