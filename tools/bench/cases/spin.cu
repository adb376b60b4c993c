// Takes a known time, by the GPU's own clock.

__global__ void spin(long long nanoseconds, int* out) {
  const auto now = [] {
    long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const auto start = now(); now() - start < nanoseconds;) continue;
  *out = 0;
}
