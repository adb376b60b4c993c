#include <cblas.h>

#include <memory>

#include "problem.hpp"

namespace {

std::unique_ptr<float[]> convert_to_float(const klab::input<__nv_bfloat16>& matrix) {
  auto values = std::make_unique_for_overwrite<float[]>(matrix.count());
  klab::parallel_for(matrix.count(),
                     [&](std::int64_t i) { values[i] = __bfloat162float(matrix[i]); });
  return values;
}

}  // namespace

// Float is twice as fast as double, and enough: it holds each product and each sum of the exact
// input sets exactly, and has 16 more bits than c.
// NOLINTNEXTLINE(readability-make-member-function-const): it writes c
void gemm_bf16::reference() {
  const auto product = std::make_unique_for_overwrite<float[]>(c.count());
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, static_cast<int>(m), static_cast<int>(n),
              static_cast<int>(k), 1, convert_to_float(a).get(), static_cast<int>(k),
              convert_to_float(b).get(), static_cast<int>(n), 0, product.get(),
              static_cast<int>(n));
  klab::parallel_for(c.count(), [&](std::int64_t i) { c[i] = __float2bfloat16(product[i]); });
}

KLAB_PROBLEM(gemm_bf16);
