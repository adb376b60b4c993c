// A transpose of a matrix with few rows. A block takes whole columns, so what it writes is one run
// of `out`, however many rows there are.
#pragma once

#include "large_tiles.cuh"

constexpr int few_rows_width = 64;

template <int MostRows>
__global__ void __launch_bounds__(tile_threads, threads_per_sm / tile_threads)
    turn_few_rows(unsigned rows, std::int64_t cols, const float* __restrict__ in,
                  float* __restrict__ out) {
  __shared__ float tile[MostRows][few_rows_width + 1];
  constexpr int rows_at_once = tile_threads / few_rows_width;
  constexpr int loads = MostRows / rows_at_once;
  const auto left = std::int64_t{blockIdx.x} * few_rows_width;
  const unsigned width = cols - left < few_rows_width ? cols - left : few_rows_width;
  const unsigned x = threadIdx.x % few_rows_width;
  const unsigned y = threadIdx.x / few_rows_width;
  const float* from = in + y * cols + left + x;
  float held[loads];
#pragma unroll
  for (int i = 0; i < loads; ++i, from += rows_at_once * cols)
    held[i] = y + i * rows_at_once < rows && x < width ? load_with_line(from) : 0;
#pragma unroll
  for (int i = 0; i < loads; ++i) tile[y + i * rows_at_once][x] = held[i];
  __syncthreads();

  // Exact for every place in a tile, and far cheaper than a division for each.
  const unsigned inverse = ((1 << 20) + rows - 1) / rows;
  out += left * rows;
#pragma unroll
  for (int i = 0; i < loads; ++i) {
    const unsigned place = i * tile_threads + threadIdx.x;
    const unsigned col = place * inverse >> 20;
    if (col < width) out[place] = tile[place - col * rows][col];
  }
}

template <int MostRows>
void in_few_rows(transpose& p, klab::launch& launch) {
  launch.with({klab::ceil_div(p.cols, few_rows_width), tile_threads}, turn_few_rows<MostRows>,
              p.rows, p.cols, p.in, p.out);
}
