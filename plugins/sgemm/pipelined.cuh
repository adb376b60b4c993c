// A matrix product whose loads run ahead of its arithmetic at both levels: from global to shared
// memory by several slices of k, and from shared memory to registers by one step.
#pragma once

#include <common/async_copy.cuh>
#include <cstdint>
#include <type_traits>

/// A block works out Height × Width elements of c, and each thread Rows × Cols of them.
template <int Height, int Width, int Rows, int Cols, int Depth, int Stages, int BlocksPerSm>
struct tiling {
  static constexpr int height = Height, width = Width, rows = Rows, cols = Cols;
  static constexpr int depth = Depth, stages = Stages, blocks_per_sm = BlocksPerSm;
  static constexpr int threads_down = Height / Rows, threads_across = Width / Cols;
  static constexpr int threads = threads_down * threads_across;

  /// `Depth` steps of k. a is held transposed, so that a thread reads four rows in one load; the
  /// padding keeps the copies that transpose it in different banks.
  struct alignas(16) slice {
    float a[Depth][Height + 4];
    float b[Depth][Width];
  };
};

/// A thread's share of the copies into each slice. `Piece` is float4 where b's rows are aligned.
/// Rows past the edge repeat the last and columns are left out: their sums are never stored.
template <class T, class Piece>
class slice_copier {
  static constexpr int piece = sizeof(Piece) / sizeof(float);
  static constexpr int a_rows = T::threads / 8;  // that the block covers at once, 8 steps wide
  static constexpr int a_passes = (T::height + a_rows - 1) / a_rows;
  static constexpr int b_across =
      T::width / piece < T::threads / 8 ? T::width / piece : T::threads / 8;
  static constexpr int b_steps = T::threads / b_across;
  static constexpr int b_passes = T::width / piece / b_across;

 public:
  __device__ slice_copier(int m, int n, int k, const float* a, const float* b, int top, int left,
                          int from)
      : n_(n) {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
      a_[i] = a + std::int64_t{min(top + a_row + i * a_rows, m - 1)} * k + from + a_step;
    }
    b_ = b + std::int64_t{from + b_step} * n + left + b_col;
    b_left_ = n - left - b_col;
  }

  /// Starts to copy the next `steps` steps. Only a `Short` slice has fewer than its depth.
  template <bool Short>
  __device__ void start(typename T::slice& to, int steps = T::depth) {
#pragma unroll
    for (int i = 0; i < a_passes; ++i) {
#pragma unroll
      for (int step = 0; step < T::depth; step += 8) {
        if (T::height < a_rows && a_row >= T::height) continue;
        copy(&to.a[a_step + step][a_row + i * a_rows], a_[i] + step,
             !Short || a_step + step < steps);
      }
      a_[i] += steps;
    }
#pragma unroll
    for (int step = 0; step < T::depth; step += b_steps) {
#pragma unroll
      for (int i = 0; i < b_passes; ++i) {
        const int col = i * b_across * piece;
        if (col >= b_left_ || (T::depth < b_steps && b_step >= T::depth)) continue;
        copy(reinterpret_cast<Piece*>(&to.b[b_step + step][b_col + col]),
             reinterpret_cast<const Piece*>(b_ + step * n_ + col), !Short || b_step + step < steps);
      }
    }
    b_ += steps * n_;
  }

 private:
  template <class Item>
  static __device__ void copy(Item* to, const Item* from, bool exists) {
    if (exists) {
      start_copy(to, from);
    } else {
      *to = {};
    }
  }

  const int a_step = threadIdx.x % 8, a_row = threadIdx.x / 8;
  const int b_step = threadIdx.x / b_across, b_col = threadIdx.x % b_across * piece;
  const float* a_[a_passes];
  const float* b_;
  std::int64_t n_;
  int b_left_;
};

/// Reads a thread's values of one step: groups of four, `Apart` floats from each other.
template <int Apart, int Count>
__device__ void read_groups(float (&to)[Count], const float* from) {
#pragma unroll
  for (int i = 0; i < Count; i += 4) {
    const auto group = *reinterpret_cast<const float4*>(from + i / 4 * Apart);
    to[i] = group.x, to[i + 1] = group.y, to[i + 2] = group.z, to[i + 3] = group.w;
  }
}

/// Rows that are not aligned take single stores. The sums change hands in shared memory first, so
/// that a warp's are consecutive. Rows are skewed there, to keep the banks apart.
template <class T>
__device__ void store_ragged(const float (&sums)[T::rows][T::cols], int y, int x, float* tile,
                             float* c, int n, int rows_left, int cols_left) {
  static_assert(T::height * (T::width + 4) * sizeof(float) <=
                T::stages * sizeof(typename T::slice));
  const auto start_of = [](unsigned row) { return row * (T::width + 4) + row / 4 % 4; };
  __syncthreads();
#pragma unroll
  for (int i = 0; i < T::rows; ++i) {
    float* to = tile + start_of(y + i / 4 * 4 * T::threads_down) + i % 4 * (T::width + 4) + x;
#pragma unroll
    for (int j = 0; j < T::cols; ++j) to[j / 4 * 4 * T::threads_across + j % 4] = sums[i][j];
  }
  __syncthreads();

  constexpr int across = T::width < T::threads ? T::width : T::threads;
  const int first_row = threadIdx.x / across;
#pragma unroll
  for (int pass = 0; pass < T::width / across; ++pass) {
    const int col = threadIdx.x % across + pass * across;
    if (col >= cols_left) return;
    float* to = c + std::int64_t{first_row} * n + col;
#pragma unroll
    for (int down = 0; down < T::height; down += T::threads / across) {
      const float sum = tile[start_of(first_row + down) + col];
      if (first_row + down < rows_left) to[std::int64_t{down} * n] = sum;
    }
  }
}

/// Block y takes the y-th `span` steps of k, and writes the y-th matrix of `c`.
template <class T, class Piece>
__global__ void __launch_bounds__(T::threads, T::blocks_per_sm)
    multiply_pipelined(int m, int n, int k, int span, const float* a, const float* b, float* c) {
  extern __shared__ float4 shared_memory[];
  auto* slices = reinterpret_cast<typename T::slice*>(shared_memory);
  const unsigned tiles_across = (n + T::width - 1) / T::width;
  const int top = blockIdx.x / tiles_across * T::height;
  const int left = blockIdx.x % tiles_across * T::width;
  const int steps = min(span, k - int(blockIdx.y) * span);
  const int slice_count = (steps + T::depth - 1) / T::depth;

  // A warp covers 4 × 8 threads' places in a zigzag, in which neighbouring lanes share their reads.
  constexpr int lanes_across = T::threads_across < 8 ? T::threads_across : 8;
  const int pair_of_rows = threadIdx.x / (2 * lanes_across);
  const int y = 4 * (pair_of_rows % (T::threads_down / 2) * 2 + threadIdx.x % 2);
  const int x =
      4 * (pair_of_rows / (T::threads_down / 2) * lanes_across + threadIdx.x / 2 % lanes_across);

  // The short slice goes first, so that the main loop has no edge to look out for.
  slice_copier<T, Piece> copier(m, n, k, a, b, top, left, blockIdx.y * span);
  copier.template start<true>(slices[0], steps - (slice_count - 1) * T::depth);
  end_batch();
#pragma unroll
  for (int i = 1; i < T::stages - 1; ++i) {
    if (i < slice_count) copier.template start<false>(slices[i]);
    end_batch();
  }
  await_batches<T::stages - 2>();
  __syncthreads();

  float sums[T::rows][T::cols] = {};
  float of_a[2][T::rows];
  float of_b[2][T::cols];
  auto* reading = slices;
  auto* filling = slices + T::stages - 1;
  const auto read_step = [&](int into, int step) {
    read_groups<4 * T::threads_down>(of_a[into], &reading->a[step][y]);
    read_groups<4 * T::threads_across>(of_b[into], &reading->b[step][x]);
  };
  const auto multiply = [&](int from) {
#pragma unroll
    for (int at = 0; at < T::rows * T::cols; ++at) {
      // To and fro, so that each multiplication shares a register with the one before.
      const int j = at / T::rows;
      const int i = j % 2 == 0 ? at % T::rows : T::rows - 1 - at % T::rows;
      sums[i][j] = fmaf(of_a[from][i], of_b[from][j], sums[i][j]);
    }
  };
  read_step(0, 0);
#pragma unroll 1
  for (int remaining = slice_count; remaining > 0; --remaining) {
    if (remaining >= T::stages) copier.template start<false>(*filling);
    end_batch();
#pragma unroll
    for (int step = 0; step < T::depth - 2; step += 2) {
      read_step(1, step + 1);
      multiply(0);
      read_step(0, step + 2);
      multiply(1);
    }
    read_step(1, T::depth - 1);
    multiply(0);
    await_batches<T::stages - 2>();
    __syncthreads();
    filling = reading;
    reading = reading == slices + T::stages - 1 ? slices : reading + 1;
    read_step(0, 0);
    multiply(1);
  }

  c += std::int64_t{blockIdx.y} * m * n;
  // The largest tile multiplies more slowly if it ends in store_ragged.
  if constexpr (std::is_same_v<Piece, float> && T::rows < 8) {
    store_ragged<T>(sums, y, x, reinterpret_cast<float*>(shared_memory),
                    c + std::int64_t{top} * n + left, n, m - top, n - left);
  } else {
#pragma unroll
    for (int i = 0; i < T::rows; ++i) {
      const int row = top + y + i / 4 * 4 * T::threads_down + i % 4;
#pragma unroll
      for (int j = 0; j < T::cols; j += sizeof(Piece) / sizeof(float)) {
        const int col = left + x + j / 4 * 4 * T::threads_across + j % 4;
        if (row >= m || col >= n) continue;
        auto* to = reinterpret_cast<Piece*>(c + std::int64_t{row} * n + col);
        if constexpr (std::is_same_v<Piece, float4>) {
          *to = make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
        } else {
          *to = sums[i][j];
        }
      }
    }
  }
}
