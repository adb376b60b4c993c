#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(layout);

template <class Field>
__device__ int add_fields(int fields, Field field) {
  int sum = 0;
#pragma unroll
  for (int f = 0; f < record::width; ++f) sum += f < fields ? field(f) : 0;
  return sum;
}

__global__ void from_structs(std::int64_t n, int fields, const record* structs, int* out) {
  const auto i = thread_in_grid();
  if (i < n) out[i] = add_fields(fields, [&](int f) { return structs[i].field[f]; });
}

// A record is one 32-byte sector, the least that memory delivers, so one field costs as much as all
// eight. It keeps up only where a kernel uses the whole record.
KLAB_VARIANT(layout, array_of_structs)(layout& p, klab::launch& launch) {
  launch.over(p.n, from_structs, p.n, p.fields, p.structs, p.out);
}

__global__ void from_arrays(std::int64_t n, int fields, const int* arrays, int* out) {
  const auto i = thread_in_grid();
  if (i < n) out[i] = add_fields(fields, [&](int f) { return arrays[f * n + i]; });
}

// A warp reads 32 neighbours from each array, and the fields that it does not use stay in memory.
KLAB_VARIANT(layout, struct_of_arrays)(layout& p, klab::launch& launch) {
  launch.over(p.n, from_arrays, p.n, p.fields, p.arrays, p.out);
}
