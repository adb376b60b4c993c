// What a CUDA thread costs on the CPU device. tools/bench/emulator builds and runs this.

#include <algorithm>
#include <ctime>
#include <vector>

#include "emulator/analysis/analysis.hpp"
#include "emulator/runtime/control.hpp"

constexpr int block = 256;
constexpr int n = 1 << 20;

__global__ void vector_add(const int* a, const int* b, int* c) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void tree_sum(const int* in, int* out) {
  __shared__ int sums[block];
  sums[threadIdx.x] = in[blockIdx.x * block + threadIdx.x];
  __syncthreads();
  for (unsigned half = block / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void shuffle_sum(const int* in, int* out) {
  const int i = blockIdx.x * block + threadIdx.x;
  int sum = in[i];
  for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(~0U, sum, half);
  if (i % 32 == 0) out[i / 32] = sum;
}

/// The median CPU time of a call, in nanoseconds.
template <class Launch>
double measure_median_ns(Launch launch) {
  std::vector<double> times;
  for (int i = 0; i < 15; ++i) {
    const std::clock_t start = std::clock();
    launch();
    times.push_back(1e9 * (std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

int main() {
  int *in = nullptr, *out = nullptr;
  cudaMallocManaged(&in, n * sizeof(int));
  cudaMallocManaged(&out, n * sizeof(int));
  std::fill_n(in, n, 1);
  bool all_passed = true;
  const auto row = [&](const char* name, double target, int expected, auto launch) {
    const double thread_ns = measure_median_ns(launch) / n;
    const bool passed = out[0] == expected && (target == 0 || thread_ns <= target);
    printf("%-28s %7.1f ns a thread", name, thread_ns);
    if (target != 0) printf("  (target %.0f)", target);
    puts(passed ? "" : "  FAILED");
    all_passed = all_passed && passed;
  };
  row("vector add", 20, 2, [&] { vector_add<<<n / block, block>>>(in, in, out); });
  row("tree reduction, 256 threads", 110, block, [&] { tree_sum<<<n / block, block>>>(in, out); });
  row("shuffle reduction", 0, 32, [&] { shuffle_sum<<<n / block, block>>>(in, out); });
  const auto analyzed = [](auto launch) {
    return [=] {
      klab::emulator::begin_analysis({.access_budget = std::uint64_t{1} << 28});  // every block
      launch();
      const auto report = klab::emulator::end_analysis();
      const auto fault = klab::emulator::take_fault();
      const std::string message =
          (fault ? fault->message : "") + report.data_race + report.memory_error;
      if (!message.empty()) puts(message.c_str()), exit(1);
    };
  };
  row("vector add, analyzed", 0, 2,
      analyzed([&] { vector_add<<<n / block, block>>>(in, in, out); }));
  row("tree reduction, analyzed", 700, block,
      analyzed([&] { tree_sum<<<n / block, block>>>(in, out); }));
  const double launches = measure_median_ns([&] {
    for (int i = 0; i < 1000; ++i) vector_add<<<1, 32>>>(in, in, out);
  });
  printf("%-28s %7.1f ns\n", "launch of one warp", launches / 1000);
  for (const int count : {1000, 10000}) {
    const double total_ns = measure_median_ns(analyzed([&] {
      std::vector<int*> buffers(count);
      for (int*& buffer : buffers) {
        cudaStream_t stream = nullptr;
        cudaStreamCreate(&stream);
        cudaMalloc(&buffer, 32 * sizeof(int));
        vector_add<<<1, 32, 0, stream>>>(in, in, buffer);
        cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
      }
      for (int* buffer : buffers) cudaFree(buffer);
    }));
    printf("one of %5d analyzed launches, each with a new buffer and stream: %.0f ns\n", count,
           total_ns / count);
  }
  return all_passed ? 0 : 1;
}
