// Right, but half of the threads do nothing.
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 2 != 0) return;
  for (int j = i; j < i + 2 && j < n; ++j) c[j] = a[j] + b[j];
}
