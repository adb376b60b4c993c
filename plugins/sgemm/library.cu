#ifndef KLAB_CPU
#include <common/cublas.hpp>
#endif

#include "problem.hpp"

// cuBLAS in its default mode, which keeps to fp32. It counts in columns, so it is asked for b·a.
KLAB_VARIANT(sgemm, library, klab::own_shape)([[maybe_unused]] sgemm& p, klab::launch& launch) {
  launch.needs_gpu();
#ifndef KLAB_CPU
  const float one = 1;
  const float zero = 0;
  const int n = int(p.n);
  const int k = int(p.k);
  klab::check(cublasSgemm(cublas(launch), CUBLAS_OP_N, CUBLAS_OP_N, n, int(p.m), k, &one, p.b, n,
                          p.a, k, &zero, p.c, n),
              "cublasSgemm");
#endif
}
