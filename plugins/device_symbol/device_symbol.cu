#include "problem.hpp"

KLAB_PROBLEM(device_symbol);

// It needs no cudaMalloc and no kernel argument. To host code its name is only a handle.
__device__ float resident[device_symbol::capacity];

__global__ void add_two() { resident[threadIdx.x] += 2; }

// The symbol calls take the variable itself. `&resident` on the host is not its device address.
KLAB_VARIANT(device_symbol, by_symbol, klab::own_shape)(device_symbol& p, klab::launch& launch) {
  const float* before = launch.on_host(p.before, klab::host_memory::pageable);
  float* after = launch.on_host(p.after, klab::host_memory::pageable);
  klab::check(cudaMemcpyToSymbol(resident, before, p.before.bytes()));
  launch.with({1, p.n}, add_two);
  klab::check(cudaMemcpyFromSymbol(after, resident, p.after.bytes()));
}

// Asks for the device address, which then works with any call that takes a pointer.
KLAB_VARIANT(device_symbol, by_address, klab::own_shape)(device_symbol& p, klab::launch& launch) {
  const float* before = launch.on_host(p.before, klab::host_memory::pageable);
  float* after = launch.on_host(p.after, klab::host_memory::pageable);
  void* address = nullptr;
  klab::check(cudaGetSymbolAddress(&address, resident));
  klab::check(cudaMemcpy(address, before, p.before.bytes(), cudaMemcpyHostToDevice));
  launch.with({1, p.n}, add_two);
  klab::check(cudaMemcpy(after, address, p.after.bytes(), cudaMemcpyDeviceToHost));
}
