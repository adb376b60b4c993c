// Right kernels for sgemm, in blocks of 16x16 threads.

__global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
  float sum = 0;
  for (int start = 0; start < k; start += 16) {
    left[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    right[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < 16; ++i) {
      sum += left[y][i] * right[i][x];
    }
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// The grid's layers share each sum.
__global__ void split(const float* a, const float* b, float* c, int m, int n, int k) {
  int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = blockIdx.z; i < k; i += gridDim.z) sum += a[row * k + i] * b[i * n + col];
  atomicAdd(&c[row * n + col], sum);
}

enum order { fused, unfused, backwards, in_double, four_sums };

template <order how>
__global__ void dot(const float* a, const float* b, float* c, int m, int n, int k) {
  int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
  if (row >= m || col >= n) return;
  float sums[4] = {};
  double wide = 0;
  for (int step = 0; step < k; ++step) {
    int i = how == backwards ? k - 1 - step : step;
    float x = a[row * k + i], y = b[i * n + col];
    float& sum = sums[how == four_sums ? i % 4 : 0];
    sum = how == unfused ? __fadd_rn(sum, __fmul_rn(x, y)) : fmaf(x, y, sum);
    wide += double{x} * y;
  }
  c[row * n + col] = how == in_double ? wide : (sums[0] + sums[1]) + (sums[2] + sums[3]);
}
