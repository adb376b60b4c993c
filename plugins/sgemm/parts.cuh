// Cutting k into parts, which gives a small c enough blocks to fill the device.
#pragma once

#include <algorithm>
#include <common/warp.cuh>

#include "problem.hpp"

constexpr int loads_at_once = 8;

/// The sum of a column of the block's threads, in its first row.
__device__ inline float column_sum(float share) {
  __shared__ float shares[1024];
  if (blockDim.y == 1) return share;
  shares[threadIdx.y * blockDim.x + threadIdx.x] = share;
  __syncthreads();
  if (threadIdx.y > 0) return share;
#pragma unroll 8
  for (unsigned y = 1; y < blockDim.y; ++y) share += shares[y * blockDim.x + threadIdx.x];
  return share;
}

/// A column of threads for each element.
__global__ void __launch_bounds__(1024)
    add_parts(std::int64_t count, int parts, const float* __restrict__ partial,
              float* __restrict__ c) {
  const auto i = thread_in_grid();
  float sum = 0;
#pragma unroll 1
  for (int first = threadIdx.y; first < parts && i < count; first += loads_at_once * blockDim.y) {
    float held[loads_at_once];
#pragma unroll
    for (int j = 0; j < loads_at_once; ++j) {
      const int part = first + j * blockDim.y;
      held[j] = part < parts ? partial[part * count + i] : 0;
    }
#pragma unroll
    for (const float one : held) sum += one;
  }
  sum = column_sum(sum);
  if (threadIdx.y == 0 && i < count) c[i] = sum;
}

/// The steps of k in each part. That is a multiple of `depth`, so fewer parts may cover k.
inline std::int64_t span_of(std::int64_t k, std::int64_t parts, int depth) {
  return klab::ceil_div(k, parts * depth) * depth;
}

/// Has `multiply(parts, span, into)` write a matrix for each `span` steps of k, and adds them up.
template <class Multiply>
void in_parts(sgemm& p, klab::launch& launch, std::int64_t parts, int depth, Multiply multiply) {
  const auto span = span_of(p.k, parts, depth);
  parts = klab::ceil_div(p.k, span);
  float* into = parts == 1 ? p.c.data() : launch.scratch<float>(parts * p.c.count());
  multiply(parts, span, into);
  if (parts == 1) return;
  const auto lanes = std::min<std::int64_t>(klab::ceil_div(parts, loads_at_once), 32);
  const int width = lanes < 4 ? 128 : 32;
  launch.with({klab::ceil_div(p.c.count(), width), {width, lanes}}, add_parts, p.c.count(), parts,
              into, p.c);
}
