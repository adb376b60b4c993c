// Hangs: the loop never moves on.
__global__ void add(const float* a, const float* b, float* c, int n) {
  volatile int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) c[i] = a[i] + b[i];
}
