// The forms of a bare variant's arguments, its symbols and launch attributes, and host functions.
#include "cli/harness/harness.hpp"

namespace klab::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::StartsWith;

class bare_features : public device_test {
 protected:
  /// Runs vector_add with the variants in `yaml`, without the race check's second build.
  run_result run_variants(const std::string& yaml, const std::string& sizes = "1000") const {
    return run_experiment(
        "problem: vector_add\nrepetitions: 2\nsizes: {n: " + sizes + "}\nvariants:" + yaml, {},
        is_gpu() ? std::vector<std::string>{"--allow-races"} : std::vector<std::string>{});
  }
};
INSTANTIATE_FOR_EACH_DEVICE(bare_features);

class gpu_features : public bare_features {};
INSTANTIATE_FOR_DEVICE(gpu_features, "cuda");

const std::string add_macro = R"(
#include <cassert>
#define FOR_EACH(i) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
)";

TEST_P(bare_features, each_form_of_argument_reaches_the_kernel) {
  write_file("forms.cu", add_macro + R"(
#include <algorithm>
using namespace std;
enum class order : short { first, second };
struct matrix { unsigned tag : 3; struct { double scale; const float* values; } data; size_t dims[2]; order kind; };
namespace tables { __constant__ matrix stored; }
__constant__ float weights[2][2];
__device__ int counter;
__global__ void takes_structs(const float* a, matrix m, int2 pair, dim3 shape) {
  assert(m.tag == 7 && m.data.scale == 0.001 && m.data.values == a + 1 && m.dims[1] == 1ULL << 40);
  assert(m.kind == order::second && pair.x == 1000 && pair.y == -1 && shape.y == 3 && shape.z == 1);
}
__global__ void takes_pointers(const float* a, const float* later, const short* bits) {
  assert(later == a + 499 && (const void*)bits == a + 2);
}
__global__ void reads_symbols(const float* b) {
  assert(weights[0][1] == 0.5f && weights[1][0] == 1000 && weights[1][1] == 0 && tables::stored.data.values == b);
  assert(counter++ == 5);
}
__global__ void overloaded(const double*, int) { assert(false); }
__global__ void overloaded(const float*, unsigned long long count) { assert(count == 1ULL << 33); }
__global__ void fill(float scale, int omitted = 42) { assert(scale == 2 && omitted == 42); }
template <class T> __global__ void deduced(const T* a, const T* b, T* c, int n) { FOR_EACH(i) c[i] = a[i] + b[i]; }
)");
  const auto result = run_variants(R"y(
  - source: forms.cu
    launch: {block: 1, grid: 1}
    symbols: {weights: [[1, 1 / 2.0], [n]], counter: 5, tables::stored: [0, 0, b]}
    launches:
      - {kernel: takes_structs, args: [a, [7, [1.0 / n, a + 1], [n, 2^40], 1], make_int2(n, -1), [2, 3]]}
      - {kernel: takes_pointers, args: [a, a + n / 2 - 1, {reinterpret: a + 2}]}
      - {kernel: reads_symbols, args: [b]}
      - {kernel: overloaded, args: [a, 2^33]}
      - {kernel: "static_cast<void (*)(const float*, unsigned long long)>(overloaded)", args: [a, 2^33]}
      - {kernel: fill, args: [2]}
      - {kernel: deduced, args: [a, b, c, n], launch: {block: auto, grid: default}}
)y");
  EXPECT_THAT(result.get_statuses(), ElementsAre("pass"));
}

TEST_P(bare_features, a_symbol_follows_its_buffer_and_an_unset_one_is_named) {
  write_file("tables.h",
             "// __constant__ int commented;\n__constant__ float table[1000], one = 1, unused;\n");
  write_file("add.cu", add_macro + R"(#include "tables.h"
__global__ void add(const float* b, float* c, int n) { FOR_EACH(i) c[i] = one * table[i] + b[i]; }
)");
  const auto result = run_variants(R"(
  - {name: set, source: add.cu, kernel: add, args: [b, c, n], symbols: {table: a}}
  - {name: unset, source: add.cu, kernel: add, args: [b, c, n], multiple_of: {n: 999}}
)",
                                   "[999, 1001]");
  EXPECT_THAT(
      result.get_statuses(),
      ElementsAre("pass",
                  AllOf(StartsWith("wrong"), HasSubstr("; __constant__ table is uninitialized")),
                  "launch_error: symbols: 'table' has 4000 bytes, but 'a' has 4004",
                  "skipped: needs n to be a multiple of 999"));
}

TEST_P(bare_features, fill_and_launch_attributes_apply_or_give_the_reason) {
  write_file("add.cu", add_macro + R"(
__global__ void add(const float* a, const float* b, float* c, int n, float initial) {
  FOR_EACH(i) c[i] = c[i] == (initial == 0 ? -INFINITY : initial) ? a[i] + b[i] : 0;
}
)");
  const auto result = run_variants(R"(
  - &add {name: infinity, source: add.cu, kernel: add, args: [a, b, c, n, 0.0], fill: {c: -inf}}
  - {<<: *add, name: formula, args: [a, b, c, n, 0.25], fill: {c: 250 / n}}
  - {<<: *add, name: too_large, fill: {c: 1e39}}
  - {<<: *add, name: outside, args: [a + n + 1, b, c, n, 0.0]}
  - {<<: *add, name: cluster, launch: {cluster: 3}}
  - {<<: *add, name: uneven, launch: {cluster: 2, grid: 3}}
  - {<<: *add, name: cooperative, launch: {cooperative: true}}
  - {<<: *add, name: too_many, launch: {cooperative: true, grid: 1e6}}
)");
  EXPECT_THAT(
      run_variants(" [{source: add.cu, kernel: add, args: [a, b, c, n, 0.0], fill: {c: -inf}}]",
                   "[8193, 50001]")
          .get_statuses(),
      ElementsAre("pass", "pass"));
  EXPECT_EQ(result.get_status("infinity"), "pass");
  EXPECT_EQ(result.get_status("formula"), "pass");
  EXPECT_THAT(result.get_status("too_large"),
              HasSubstr("'c' is a buffer of float, which cannot hold"));
  EXPECT_THAT(result.get_status("outside"),
              HasSubstr("(a + n + 1) of add is at offset 1001 of a buffer of 1000"));
  if (!is_gpu()) {
    EXPECT_EQ(result.get_status("cluster"),
              "skipped: the CPU device cannot run thread-block clusters");
    EXPECT_EQ(result.get_status("cooperative"),
              "skipped: the CPU device cannot run cooperative launches");
    return;
  }
  EXPECT_EQ(result.get_status("cooperative"), "pass");
  EXPECT_THAT(result.get_status("too_many"), HasSubstr("write 'grid: occupancy'"));
  if (result.get_status("cluster").contains("needs compute capability")) return;
  EXPECT_EQ(result.get_status("cluster"), "pass");
  EXPECT_EQ(result.get_result("cluster").launch->grid[0], 6);
  EXPECT_THAT(result.get_status("uneven"), HasSubstr("grid.x is 3, which is not a multiple"));
}

TEST_P(bare_features, a_host_function_is_judged_with_its_own_launch) {
  write_file("solve.cu", add_macro + R"(
#include <cstdio>
__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
struct inputs { const float *a, *b; };
enum { correct, small_grid, large_block, copies, on_host, exits };
cudaError_t solve(const inputs& in, float* c, const int& n, int mode, cudaStream_t stream = nullptr) {
  static const int first_size = n;
  assert(n == first_size);
  if (mode == exits) exit(7);
  if (mode == on_host) {
    for (int i = 0; i < n; ++i) c[i] = in.a[i] + in.b[i];
  } else if (mode == copies) {
    float* all;
    cudaMalloc(&all, 12 * n);
    cudaMemcpy(all, in.a, 4 * n, cudaMemcpyHostToDevice);
    cudaMemcpy(all + n, in.b, 4 * n, cudaMemcpyHostToDevice);
    add<<<(n + 63) / 64, 64>>>(all, all + n, all + 2 * n, n);
    cudaMemcpy(c, all + 2 * n, 4 * n, cudaMemcpyDeviceToHost);
    cudaFree(all);
    return cudaDeviceReset();
  } else {
    add<<<(n + 127 * (mode != small_grid)) / 128, mode == large_block ? 2048 : 128, 0, stream>>>(in.a, in.b, c, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
  }
  return cudaSuccess;
}
int main() { return solve({}, nullptr, 0, 0); }
)");
  const auto result = run_variants(R"(
  - &solve {name: correct, source: solve.cu, function: solve, args: [[a, b], c, n, 0]}
  - {<<: *solve, name: small_grid, args: [[a, b], c, n, 1]}
  - {<<: *solve, name: copies, args: [[a, b], c, n, 3], memory: host}
  - {<<: *solve, name: on_host, args: [[a, b], c, n, 4], memory: host}
  - {<<: *solve, name: large_block, args: [[a, b], c, n, 2], multiple_of: {n: 1024}}
  - {<<: *solve, name: exits, args: [[a, b], c, n, 5], multiple_of: {n: 1024}}
)",
                                   "[1000, 1024]");
  const auto statuses = result.get_statuses();
  ASSERT_THAT(statuses, testing::SizeIs(12));
  EXPECT_THAT(std::span(statuses).first(4),
              ElementsAre("pass", HasSubstr("c[896..999] never written"), "pass", "pass"));
  EXPECT_THAT(std::span(statuses).subspan(6, 4), Each("pass"));
  EXPECT_THAT(statuses[10], AllOf(StartsWith("launch_error"), HasSubstr("block of 2048")));
  EXPECT_THAT(statuses[11], StartsWith("crash: the function called exit(7)"));
  EXPECT_EQ(result.get_result("correct").launch->grid[0], 8);
  EXPECT_THAT(result.get_result("copies").flags, Not(Contains("no_launch")));
  EXPECT_THAT(result.get_result("on_host").flags, Contains("no_launch"));
  EXPECT_EQ(result.get_result("correct").timer,
            is_gpu() ? timer_kind::events : timer_kind::emulated);
}

TEST_P(bare_features, a_return_value_can_be_the_output) {
  write_file("sum.cu", R"(
template <class T> T sum(const T* in, size_t n) { double total = 0; while (n > 0) total += in[--n]; return total; }
)");
  const auto result = run_experiment(R"(
problem: float_sum
sizes: {n: 100}
variants:
  - &sum {name: returned, source: sum.cu, function: sum, args: [in, n], memory: host, returns: out}
  - {<<: *sum, name: negative, args: [in, 0 - n]}
  - {<<: *sum, name: device_pointer, memory: device}
)",
                                     {"sums"});
  EXPECT_THAT(result.get_statuses(),
              ElementsAre("pass", HasSubstr("-100, which does not fit the function's uint64"),
                          AllOf(StartsWith("crash"), HasSubstr("set 'memory: host'"))));
}

TEST_P(gpu_features, textures_and_a_grid_barrier_work) {
  write_file("add.cu", add_macro + R"(#include <cooperative_groups.h>
__global__ void add(cudaTextureObject_t a, cudaTextureObject_t b, float* c, int n) {
  FOR_EACH(i) c[i] = tex1Dfetch<float>(a, i);
  cooperative_groups::this_grid().sync();
  FOR_EACH(i) c[n - 1 - i] += tex2D<float>(b, (n - 1 - i) % 10, (n - 1 - i) / 10);
}
)");
  EXPECT_THAT(run_variants(R"(
  - {source: add.cu, kernel: add, args: [a, {texture: b, shape: [10, n / 10]}, c, n], launch: {grid: occupancy}}
)")
                  .get_statuses(),
              ElementsAre("pass"));
}

TEST_P(gpu_features, a_tensor_map_is_passed_by_value_or_by_pointer) {
  write_file("add.cu", R"(#include <cuda.h>
#include <cuda/barrier>
__global__ void add(const __grid_constant__ CUtensorMap a, const CUtensorMap* b, float* c) {
#if __CUDA_ARCH__ >= 900
  namespace tma = cuda::device::experimental;
  __shared__ alignas(128) float tiles[2][64];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  init(&barrier, 1);
  tma::fence_proxy_async_shared_cta();
  tma::cp_async_bulk_tensor_1d_global_to_shared(tiles[0], &a, 64 * blockIdx.x, barrier);
  tma::cp_async_bulk_tensor_2d_global_to_shared(tiles[1], b, 0, 4 * blockIdx.x, barrier);
  barrier.wait(cuda::device::barrier_arrive_tx(barrier, 1, sizeof tiles));
  for (int i = 0; i < 64; ++i) c[64 * blockIdx.x + i] = tiles[0][i] + tiles[1][i];
#endif
}
)");
  const auto result = run_variants(R"(
  - &add
    source: add.cu
    kernel: add
    args: [{tensor_map: a, box: 64}, {tensor_map: b, shape: [16, n / 16], box: [16, 4]}, c]
    launch: {block: 1, grid: n / 64}
  - {<<: *add, name: swizzled, args: [{tensor_map: a, box: 64, swizzle: 128}, {tensor_map: b, box: 64}, c]}
)",
                                   "1024");
  if (result.get_status("add").starts_with("skipped")) GTEST_SKIP() << "the GPU has no tensor maps";
  EXPECT_THAT(result.get_statuses(), ElementsAre("pass", HasSubstr("is 256 bytes")));
}

const std::string add_ptx = R"(.version 7.0
.target sm_75
.address_size 64
.const .f32 scale;
.visible .entry add(.param .u64 a, .param .u64 b, .param .u64 c, .param .u32 n) {
  .reg .pred p;  .reg .u32 r<4>;  .reg .u64 d<3>;  .reg .f32 f<3>;
  mov.u32 r0, %ctaid.x;  mov.u32 r1, %ntid.x;  mov.u32 r2, %tid.x;  mad.lo.u32 r0, r0, r1, r2;
  ld.param.u32 r3, [n];  setp.ge.u32 p, r0, r3;  @p ret;
  mul.wide.u32 d0, r0, 4;
  ld.param.u64 d1, [a];  add.u64 d1, d1, d0;  ld.f32 f0, [d1];
  ld.param.u64 d1, [b];  add.u64 d1, d1, d0;  ld.f32 f1, [d1];
  ld.const.f32 f2, [scale];  fma.rn.f32 f0, f0, f2, f1;
  ld.param.u64 d1, [c];  add.u64 d1, d1, d0;  st.f32 [d1], f0;
  ret;
}
)";

TEST_P(bare_features, ptx_runs_on_a_gpu_and_is_skipped_on_the_cpu) {
  write_file("add.ptx", add_ptx);
  write_file("broken.ptx", add_ptx + "nonsense");
  write_file("text.cubin", add_ptx);
  const auto result = run_variants(R"(
  - &add {source: add.ptx, kernel: add, args: [a, b, c, n], symbols: {scale: 1.0}, launch: {block: auto}}
  - {<<: *add, name: misnamed, kernel: ad}
  - {<<: *add, name: swapped, args: [a, b, n, c]}
  - {<<: *add, source: broken.ptx}
  - {<<: *add, source: text.cubin}
)");
  if (!is_gpu()) {
    EXPECT_THAT(
        result.get_statuses(),
        AllOf(testing::SizeIs(5), Each("skipped: the CPU device cannot run PTX or a cubin")));
    return;
  }
  EXPECT_THAT(result.get_statuses(),
              ElementsAre("pass", HasSubstr("no kernel 'ad'"),
                          HasSubstr("argument 4 (c) of add is a buffer"),
                          AllOf(StartsWith("build_error"), HasSubstr("broken.ptx")),
                          HasSubstr("is not a cubin")));
}

}  // namespace
}  // namespace klab::test
