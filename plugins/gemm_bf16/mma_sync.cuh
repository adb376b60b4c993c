// The product by mma.sync, whose register layouts are documented, with asynchronous copies that
// run several tiles ahead of it.
#pragma once

#include <common/async_copy.cuh>

#include "instruction_set.cuh"
#include "shared_tiles.cuh"

namespace async_mma {

using namespace shared_tiles;

/// These take 74 KiB, which every GPU with mma.sync for bfloat16 allows a block.
constexpr int stage_count = 4;

#ifdef GEMM_HAS_MMA

/// Loads a 16 × 16 square as four 8 × 8 ones: upper left, lower left, upper right, lower right.
template <bool Transpose, int Rows, int Stride>
__device__ void load_square(unsigned (&registers)[4], const bfloat16 (&tile)[Rows][Stride], int row,
                            int col) {
  const int lane = threadIdx.x % warp_size;
  const auto address = static_cast<unsigned>(
      __cvta_generic_to_shared(&tile[row + lane % 16][col + lane / 16 * vector_length]));
  if constexpr (Transpose) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]), "=r"(registers[3])
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]), "=r"(registers[3])
                 : "r"(address)
                 : "memory");
  }
}

/// Adds the product of 16 × 16 elements of a and 16 × 8 of b.
__device__ inline void accumulate_product(float (&sums)[4], const unsigned (&a)[4],
                                          const unsigned* b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

#endif

__global__ void __launch_bounds__(thread_count, 2)
    multiply_pipelined([[maybe_unused]] operands matrices, [[maybe_unused]] bfloat16* c) {
#ifdef GEMM_HAS_MMA
  constexpr int count = warp_side / 16;
  extern __shared__ operand_tiles stages[];
  const tile_origin origin = locate_square_tile(matrices.b.cols, tile_side);
  const tile_origin warp = locate_warp_tile();
  const unsigned step_count = (matrices.a.cols + tile_depth - 1) / tile_depth;
  const auto start_step = [&](unsigned step) {
    if (step < step_count) {
      fill_tiles(stages[step % stage_count], matrices, origin, step * tile_depth,
                 [](uint4* destination, const uint4* source) { start_copy(destination, source); });
    }
    end_batch();
  };
  float sums[count][2 * count][4] = {};

  for (int step = 0; step < stage_count - 1; ++step) start_step(step);
  for (unsigned step = 0; step < step_count; ++step) {
    await_batches<stage_count - 2>();
    __syncthreads();  // this step's stage is full, and the previous one's is free
    const operand_tiles& tiles = stages[step % stage_count];
#pragma unroll
    for (int k = 0; k < tile_depth; k += 16) {
      unsigned a[count][4];
      unsigned b[count][4];
#pragma unroll
      for (int i = 0; i < count; ++i) {
        load_square<false>(a[i], tiles.a, warp.row + 16 * i, k);
        load_square<true>(b[i], tiles.b, k, warp.col + 16 * i);
      }
      if (k == 0) start_step(step + stage_count - 1);
#pragma unroll
      for (int y = 0; y < count; ++y) {
#pragma unroll
        for (int x = 0; x < 2 * count; ++x) {
          accumulate_product(sums[y][x], a[y], &b[x / 2][x % 2 * 2]);
        }
      }
    }
  }

  const int lane = threadIdx.x % warp_size;
#pragma unroll
  for (int y = 0; y < count; ++y) {
#pragma unroll
    for (int x = 0; x < 2 * count; ++x) {
      const int row = origin.row + warp.row + 16 * y + lane / 4;
      const int col = origin.col + warp.col + 8 * x + lane % 4 * 2;
      store_pair(c, matrices, row, col, sums[y][x][0], sums[y][x][1]);
      store_pair(c, matrices, row + 8, col, sums[y][x][2], sums[y][x][3]);
    }
  }
#endif
}

inline void multiply(gemm_bf16& p, klab::launch& launch) {
  launch.with({count_square_tiles(p, tile_side), thread_count, stage_count * sizeof(operand_tiles)},
              multiply_pipelined, align_operands(p, launch), p.c);
}

}  // namespace async_mma
