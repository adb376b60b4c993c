// The product by the WMMA API, in which a warp multiplies 16 × 16 fragments of unspecified layout.
#pragma once

#include "instruction_set.cuh"
#include "shared_tiles.cuh"

#ifdef GEMM_HAS_MMA
#include <mma.h>
#endif

namespace warp_fragments {

using namespace shared_tiles;

__global__ void __launch_bounds__(thread_count)
    multiply_fragments([[maybe_unused]] operands matrices, [[maybe_unused]] bfloat16* c) {
#ifdef GEMM_HAS_MMA
  using namespace nvcuda::wmma;
  constexpr int side = 16;
  constexpr int count = warp_side / side;
  __shared__ operand_tiles tiles;
  const tile_origin origin = locate_square_tile(matrices.b.cols, tile_side);
  const tile_origin warp = locate_warp_tile();
  fragment<accumulator, side, side, side, float> sums[count][count];
#pragma unroll
  for (int i = 0; i < count * count; ++i) fill_fragment(sums[i / count][i % count], 0);

  for (int first_k = 0; first_k < matrices.a.cols; first_k += tile_depth) {
    fill_tiles(tiles, matrices, origin, first_k,
               [](uint4* destination, const uint4* source) { *destination = __ldg(source); });
    __syncthreads();
#pragma unroll
    for (int k = 0; k < tile_depth; k += side) {
      fragment<matrix_a, side, side, side, bfloat16, row_major> a[count];
      fragment<matrix_b, side, side, side, bfloat16, row_major> b[count];
#pragma unroll
      for (int i = 0; i < count; ++i) {
        load_matrix_sync(a[i], &tiles.a[warp.row + i * side][k], std::size(tiles.a[0]));
        load_matrix_sync(b[i], &tiles.b[k][warp.col + i * side], std::size(tiles.b[0]));
      }
#pragma unroll
      for (int y = 0; y < count; ++y) {
#pragma unroll
        for (int x = 0; x < count; ++x) mma_sync(sums[y][x], a[y], b[x], sums[y][x]);
      }
    }
    __syncthreads();
  }

  // A lane does not know which sums it holds, so they are converted by way of shared memory.
  alignas(32) __shared__ float staging[thread_count / warp_size][side * side];
  float* staged = staging[threadIdx.x / warp_size];
#pragma unroll
  for (int i = 0; i < count * count; ++i) {
    store_matrix_sync(staged, sums[i / count][i % count], side, mem_row_major);
    __syncwarp();
#pragma unroll 1
    for (int j = threadIdx.x % warp_size * 2; j < side * side; j += 2 * warp_size) {
      store_pair(c, matrices, origin.row + warp.row + i / count * side + j / side,
                 origin.col + warp.col + i % count * side + j % side, staged[j], staged[j + 1]);
    }
    __syncwarp();
  }
#endif
}

inline void multiply(gemm_bf16& p, klab::launch& launch) {
  launch.with({count_square_tiles(p, tile_side), thread_count}, multiply_fragments,
              align_operands(p, launch), p.c);
}

}  // namespace warp_fragments
