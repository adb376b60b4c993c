// Right kernels for transpose.

__global__ void by_rows(const float* in, float* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

__global__ void flat(const float* in, float* out, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) out[i] = in[i % rows * cols + i / rows];
}

// Blocks of 32x8 threads take tiles of 32x32, along the diagonals of the grid.
__global__ void tiled(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][33];
  int left = (blockIdx.x + blockIdx.y) % gridDim.x * 32;
  int top = blockIdx.y * 32;
  int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8) {
    if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) {
    if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}
