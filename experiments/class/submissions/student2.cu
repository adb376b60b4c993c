// Right, but neighbouring threads touch memory that is far apart.
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = threadIdx.x * gridDim.x + blockIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
