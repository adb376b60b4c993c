// Crashes: it writes far from any buffer.
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i + (1LL << 40)] = a[i] + b[i];
}
