// wgmma: a warpgroup of four warps asynchronously multiplies 64 × 16 elements of a by 16 × Width of
// b, both in shared memory, and accumulates in registers.
#pragma once

#include <cstdint>

#include "tensor_map.cuh"

namespace hopper {

constexpr int wgmma_depth = 16;

/// Describes swizzled boxes from `address`. `box_stride` is the distance in bytes to the box with
/// the next 64 columns, which only b needs.
__device__ inline std::uint64_t make_descriptor(unsigned address, unsigned box_stride = 16) {
  constexpr std::uint64_t swizzle_128_bytes = 1;
  // In a cluster, the address's upper bits are the block's rank.
  return (address & 0x3ffff) >> 4 | box_stride >> 4 << 16 |
         std::uint64_t{swizzle_bytes >> 4} << 32 | swizzle_128_bytes << 62;
}

// An asm statement cannot take a parameter pack, so each width has its list of operands.
// clang-format off
#define GEMM_NAMES_32 \
  "%3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18"
#define GEMM_NAMES_64 GEMM_NAMES_32 \
  ", %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34"
#define GEMM_NAMES_96 GEMM_NAMES_64 \
  ", %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50"
#define GEMM_NAMES_128 GEMM_NAMES_96 \
  ", %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66"
#define GEMM_NAMES_160 GEMM_NAMES_128 \
  ", %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82"
#define GEMM_NAMES_192 GEMM_NAMES_160 \
  ", %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98"
#define GEMM_NAMES_224 GEMM_NAMES_192 \
  ", %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114"
#define GEMM_NAMES_256 GEMM_NAMES_224 \
  ", %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129, %130"
#define GEMM_4_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define GEMM_16_SUMS(i) GEMM_4_SUMS(i), GEMM_4_SUMS(i + 4), GEMM_4_SUMS(i + 8), GEMM_4_SUMS(i + 12)
#define GEMM_SUMS_32 GEMM_16_SUMS(0)
#define GEMM_SUMS_64 GEMM_SUMS_32, GEMM_16_SUMS(16)
#define GEMM_SUMS_96 GEMM_SUMS_64, GEMM_16_SUMS(32)
#define GEMM_SUMS_128 GEMM_SUMS_96, GEMM_16_SUMS(48)
#define GEMM_SUMS_160 GEMM_SUMS_128, GEMM_16_SUMS(64)
#define GEMM_SUMS_192 GEMM_SUMS_160, GEMM_16_SUMS(80)
#define GEMM_SUMS_224 GEMM_SUMS_192, GEMM_16_SUMS(96)
#define GEMM_SUMS_256 GEMM_SUMS_224, GEMM_16_SUMS(112)
// clang-format on

// Starts `sums = a·b + (accumulate ? sums : 0)`. A lane has two columns of every eight, in rows
// lane / 4 and lane / 4 + 8 of its warp's 16. The last immediate says that b's rows are contiguous.
// The three inputs are declared as outputs too, so that their numbers do not depend on the width.
#define GEMM_DEFINE_WGMMA(width)                                                                 \
  __device__ inline void start_wgmma(float (&sums)[width / 2], std::uint64_t a, std::uint64_t b, \
                                     int accumulate) {                                           \
    asm volatile(                                                                                \
        "{ .reg .pred accumulate; setp.ne.b32 accumulate, %2, 0;\n"                              \
        "wgmma.mma_async.sync.aligned.m64n" #width "k16.f32.bf16.bf16 {" GEMM_NAMES_##width      \
        "}, %0, %1, accumulate, 1, 1, 0, 1; }"                                                   \
        : "+l"(a), "+l"(b), "+r"(accumulate), GEMM_SUMS_##width);                                \
  }
GEMM_DEFINE_WGMMA(64)
GEMM_DEFINE_WGMMA(96)
GEMM_DEFINE_WGMMA(128)
GEMM_DEFINE_WGMMA(160)
GEMM_DEFINE_WGMMA(192)
GEMM_DEFINE_WGMMA(224)
GEMM_DEFINE_WGMMA(256)

/// Orders earlier accesses to the sums before the next `start_wgmma`.
__device__ inline void begin_wgmma_group() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commit_wgmma_group() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits for all of this warp's groups but the latest `Pending`.
template <int Pending>
__device__ void wait_for_wgmma_groups() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Waits for all groups, and keeps the compiler from reading `sums` earlier.
template <int Count>
__device__ void wait_for_sums(float (&sums)[Count]) {
  wait_for_wgmma_groups<0>();
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum));
}

}  // namespace hopper
