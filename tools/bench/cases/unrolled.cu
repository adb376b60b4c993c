// A program that knows nothing of klab.
#include <cstdio>

template <int Threads, int Each>
__global__ void add(const float* a, const float* b, float* c, int n) {
#pragma unroll
  for (int step = 0; step < Each; ++step) {
    const int i = (blockIdx.x * Each + step) * Threads + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
  }
}

int main() {
  add<32, 1><<<1, 32>>>(nullptr, nullptr, nullptr, 0);
  std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
