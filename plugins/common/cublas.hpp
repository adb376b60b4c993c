#pragma once

#include <cublas_v2.h>

#include <klab/plugin.hpp>
#include <memory>

/// The case's cuBLAS handle. Making one takes milliseconds, so that is done once, untimed.
inline cublasHandle_t cublas(klab::launch& launch) {
  const auto make = [] {
    cublasHandle_t handle = nullptr;
    klab::check(cublasCreate(&handle), "cublasCreate");
    return std::shared_ptr<cublasContext>(handle, cublasDestroy);
  };
  return launch.once(make).get();
}
