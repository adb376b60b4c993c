// The data is cut into one piece for each of `streams` streams. Work in a stream keeps its order,
// but one piece can be computed while the next goes up and the last comes down.
#include <algorithm>
#include <common/warp.cuh>
#include <memory>

#include "problem.hpp"

KLAB_PROBLEM(overlap);

// The multiplier is an argument, or the compiler would merge the steps as the reference does.
__global__ void take_steps(std::int64_t n, std::int64_t steps, unsigned multiplier,
                           unsigned* data) {
  const auto i = thread_in_grid();
  if (i >= n) return;
  unsigned x = data[i];
  for (std::int64_t step = 0; step < steps; ++step) x = x * multiplier + overlap::increment;
  data[i] = x;
}

using owned_stream = std::shared_ptr<std::remove_pointer_t<cudaStream_t>>;

std::vector<owned_stream> make_streams(std::int64_t count) {
  if (count < 1 || count > 1024) klab::launch::decline("streams must be from 1 to 1024");
  std::vector<owned_stream> streams;
  for (std::int64_t i = 0; i < count; ++i) {
    cudaStream_t stream = nullptr;
    klab::check(cudaStreamCreate(&stream));
    streams.emplace_back(stream, cudaStreamDestroy);
  }
  return streams;
}

struct pipeline {
  static constexpr int stages = 3;
  overlap& p;
  klab::launch& launch;
  // A copy from pageable memory would hold up the host, and nothing would overlap.
  const unsigned* in = launch.on_host(p.in, klab::host_memory::pinned);
  unsigned* out = launch.on_host(p.out, klab::host_memory::pinned);
  unsigned* on_device = launch.scratch<unsigned>(p.n);
  std::int64_t pieces = launch.param("streams", 4);
  const std::vector<owned_stream>& streams = launch.once([this] { return make_streams(pieces); });

  void queue(int piece, int stage) const {
    const auto each = klab::ceil_div(p.n, pieces);
    const auto first = piece * each;
    const auto count = std::min(each, p.n - first);
    if (count <= 0) return;
    const auto bytes = count * sizeof(unsigned);
    unsigned* data = on_device + first;
    cudaStream_t stream = streams[piece].get();
    if (stage == 0) {
      klab::check(cudaMemcpyAsync(data, in + first, bytes, cudaMemcpyHostToDevice, stream));
    } else if (stage == 1) {
      const auto shape = launch.shape(count);
      take_steps<<<shape.grid, shape.block, 0, stream>>>(count, p.steps, overlap::multiplier, data);
    } else {
      klab::check(cudaMemcpyAsync(out + first, data, bytes, cudaMemcpyDeviceToHost, stream));
    }
  }
};

// All three stages of one piece, then those of the next.
KLAB_VARIANT(overlap, depth_first)(overlap& p, klab::launch& launch) {
  const pipeline work{p, launch};
  for (int piece = 0; piece < work.pieces; ++piece) {
    for (int stage = 0; stage < pipeline::stages; ++stage) work.queue(piece, stage);
  }
}

// One stage of all pieces, then the next stage. It won on cards with a single queue of work, where
// a stage that had to wait held up all behind it.
KLAB_VARIANT(overlap, breadth_first)(overlap& p, klab::launch& launch) {
  const pipeline work{p, launch};
  for (int stage = 0; stage < pipeline::stages; ++stage) {
    for (int piece = 0; piece < work.pieces; ++piece) work.queue(piece, stage);
  }
}
