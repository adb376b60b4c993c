// Right, but one thread does all the work of its block.
__global__ void add(const float* a, const float* b, float* c, int n) {
  if (threadIdx.x != 0) return;
  const int first = blockIdx.x * blockDim.x;
  for (int i = first; i < first + (int)blockDim.x && i < n; ++i) c[i] = a[i] + b[i];
}
