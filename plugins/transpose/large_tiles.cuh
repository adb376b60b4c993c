// A transpose of any shape, in padded tiles whose bounds are checked only at the edges.
#pragma once

#include "problem.hpp"

/// A load that has the L2 fetch its whole line. Where rows are ragged, the next tile wants the
/// rest.
__device__ inline float load_with_line(const float* from) {
#if __CUDA_ARCH__ >= 750 && !defined(KLAB_CPU)
  float value;
  asm volatile("ld.global.nc.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(from));
  return value;
#else
  return *from;
#endif
}

#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int threads_per_sm = 2048;
#else
constexpr int threads_per_sm = 1024;  // that every GPU can hold
#endif
constexpr int tile_threads = 256;

/// The way that consecutive blocks go through `in`. Going down, they write long runs of `out`. A
/// narrow `in` is better crossed first, while the lines that its tiles share are still in the L2.
enum class going { down, across };

/// Turns tiles of Height × Width elements. With `Slack`, each row that a block writes starts up to
/// that many elements early, on a multiple of Slack, so that no two blocks share a sector of `out`.
template <going Way, int Height, int Width, int Slack>
__global__ void __launch_bounds__(tile_threads, threads_per_sm / tile_threads)
    turn_large_tile(std::int64_t rows, std::int64_t cols, unsigned tiles_in_line,
                    const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[Height + Slack][Width + 1];
  const std::int64_t place = blockIdx.x % tiles_in_line;
  const std::int64_t line = blockIdx.x / tiles_in_line;
  const auto top = (Way == going::down ? place : line) * Height - Slack;
  const auto left = (Way == going::down ? line : place) * Width;
  const bool is_inner = top >= 0 && top + Slack + Height <= rows && left + Width <= cols;

  const auto turn = [&](auto exists) {
    constexpr int rows_at_once = tile_threads / Width;
    constexpr int loads = (Height + Slack + rows_at_once - 1) / rows_at_once;
    const int x = threadIdx.x % Width;
    const int y = threadIdx.x / Width;
    const float* from = in + (top + y) * cols + left + x;
    float held[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i, from += rows_at_once * cols) {
      const int row = y + i * rows_at_once;
      held[i] = row < Height + Slack && exists(row, x) ? load_with_line(from) : 0;
    }
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int row = y + i * rows_at_once;
      if (row < Height + Slack) tile[row][x] = held[i];
    }
    __syncthreads();

    constexpr int cols_at_once = tile_threads / Height;
    static_assert(Slack == 0 || cols_at_once == Slack, "a thread's rows must be equally early");
    const int col = threadIdx.x / Height;
    const auto start = (left + col) * rows + top;
    const int row = Slack + threadIdx.x % Height - (Slack > 0 ? int(start & (Slack - 1)) : 0);
    float* to = out + start + row;
#pragma unroll
    for (int i = 0; i < Width; i += cols_at_once, to += cols_at_once * rows) {
      if (exists(row, col + i)) *to = tile[row][col + i];
    }
  };
  if (is_inner) {
    turn([](int, int) { return true; });
  } else {
    turn([&](int row, int col) { return top + row >= 0 && top + row < rows && left + col < cols; });
  }
}

template <going Way, int Height, int Width, int Slack = 0>
void in_large_tiles(transpose& p, klab::launch& launch) {
  const auto down = klab::ceil_div(p.rows + std::max(Slack - 1, 0), Height);
  const auto across = klab::ceil_div(p.cols, Width);
  launch.with({down * across, tile_threads}, turn_large_tile<Way, Height, Width, Slack>, p.rows,
              p.cols, Way == going::down ? down : across, p.in, p.out);
}
