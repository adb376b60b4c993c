#ifndef KLAB_CPU
#include <common/cublas.hpp>
#endif

#include "problem.hpp"

// cuBLAS's matrix sum, as 1·inᵀ + 0·out. It counts in columns, so it sees both matrices transposed.
KLAB_VARIANT(transpose, library, klab::own_shape)(transpose& p, klab::launch& launch) {
  launch.needs_gpu();
  if (p.rows > INT32_MAX || p.cols > INT32_MAX) launch.decline("cuBLAS takes 32-bit sides");
#ifndef KLAB_CPU
  const float one = 1;
  const float zero = 0;
  const int rows = int(p.rows);
  const int cols = int(p.cols);
  klab::check(cublasSgeam(cublas(launch), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, p.in, cols,
                          &zero, p.out, rows, p.out, rows),
              "cublasSgeam");
#endif
}
