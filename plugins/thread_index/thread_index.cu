// Which thread gets which element? Each one writes down who it is.
#include <algorithm>
#include <klab/plugin.hpp>
#include <set>

struct thread_index : klab::problem {
  klab::size rows{*this, "rows"};
  klab::size cols{*this, "cols"};
  klab::output<int> block{*this, "block_of", rows, cols};
  klab::output<int> thread{*this, "thread_of", rows, cols};
  klab::output<int> index{*this, "index", rows, cols};

  // The block and the thread depend on the launch, so all that is asked of them is that no two
  // elements claim the same pair.
  thread_index() {
    decline_if(index.count() > 1 << 20, "this lesson is for matrices of up to 2^20 elements");
    block.compare_with([this](const int* got, const int*) {
      blocks_seen.assign(got, got + block.count());
      return *std::min_element(got, got + block.count()) == 0 ? nullptr
                                                              : "blocks must count from 0";
    });
    thread.compare_with([this](const int* got, const int*) -> const char* {
      std::set<std::pair<int, int>> taken;
      for (std::int64_t i = 0; i < thread.count(); ++i) {
        if (got[i] < 0 || got[i] >= 1024) return "a block has threads 0 to 1023 at most";
        if (!taken.emplace(blocks_seen[i], got[i]).second) return "one thread claims two elements";
      }
      return nullptr;
    });
  }

  void reference() {
    for (int i = 0; i < index.count(); ++i) index[i] = i;
  }
  klab::extent extent() const { return {cols, rows}; }

  std::vector<int> blocks_seen;  // outputs are compared in their order, so this is filled first
};
KLAB_PROBLEM(thread_index);

__global__ void sign_in_a_line(int n, int* block, int* thread, int* index) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  block[i] = blockIdx.x;
  thread[i] = threadIdx.x;
  index[i] = i;
}

// A row of blocks, each a row of threads. It ignores the matrix's shape, so a block may run on from
// one row into the next. A 2D block from the experiment is laid out flat.
KLAB_VARIANT(thread_index, line)(thread_index& p, klab::launch& launch) {
  const auto n = p.index.count();
  const auto threads = launch.shape(p.extent()).block.count();
  launch.with({klab::ceil_div(n, threads), threads}, sign_in_a_line, n, p.block, p.thread, p.index);
}

__global__ void sign_in_tiles(int rows, int cols, int* block, int* thread, int* index) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || col >= cols) return;
  const int i = row * cols + col;
  block[i] = blockIdx.y * gridDim.x + blockIdx.x;
  thread[i] = threadIdx.y * blockDim.x + threadIdx.x;
  index[i] = i;
}

// A 2D grid of 2D blocks, each on a tile of the matrix. x runs along a row, and counts fastest.
KLAB_VARIANT(thread_index, tiles)(thread_index& p, klab::launch& launch) {
  launch.over(p.extent(), sign_in_tiles, p.rows, p.cols, p.block, p.thread, p.index);
}
