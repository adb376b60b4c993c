// Tensor maps, which describe a matrix to the Tensor Memory Accelerator (TMA).
#pragma once

#include <cuda.h>

#include "../matrix.cuh"

namespace hopper {

/// The TMA copies boxes whose rows have 128 bytes. In shared memory it swizzles them: the 16-byte
/// vector v of row r is at position v ^ (r % 8), so a column of vectors has no bank conflict.
constexpr int box_cols = 64;
constexpr int box_row_bytes = box_cols * sizeof(bfloat16);
/// The period of the swizzle, to which a box must be aligned.
constexpr int swizzle_bytes = 8 * box_row_bytes;

/// A plugin that linked to the driver library could not be listed on a machine without a GPU.
inline auto find_tensor_map_encoder() {
  constexpr const char* name = "cuTensorMapEncodeTiled";
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  klab::check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), name);
#else
  klab::check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), name);
#endif
  if (!function) klab::launch::decline("the driver lacks cuTensorMapEncodeTiled");
  return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
}

/// Loads read zeros outside the matrix, and stores are clipped to it.
inline CUtensorMap make_tensor_map(const matrix_view& matrix, int box_rows) {
  static const auto encode = find_tensor_map_encoder();
  const cuuint64_t sizes[] = {cuuint64_t(matrix.cols), cuuint64_t(matrix.rows)};
  const cuuint64_t stride_bytes = matrix.stride * sizeof(bfloat16);
  const cuuint32_t box[] = {box_cols, cuuint32_t(box_rows)};
  const cuuint32_t element_strides[] = {1, 1};
  CUtensorMap map;
  klab::check(encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<bfloat16*>(matrix.data),
                     sizes, &stride_bytes, box, element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
                     CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                     CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
              "cuTensorMapEncodeTiled");
  return map;
}

}  // namespace hopper
