#include <gmock/gmock.h>
#include <random>

#include "base/error.hpp"
#include "experiment/experiment_spec.hpp"
#include "scaffold/experiment_draft.hpp"

namespace klab::test {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not;

constexpr std::string_view matrix_source = R"(
#include <cublas_v2.h>
#include "types.h"
// __global__ void commented(int* x) {}
namespace lab { extern "C" {
template <class T, int Tile, bool Check = true>
__global__ void __launch_bounds__(256) multiply(const T* __restrict__ a, T const b[], real* c, std::size_t m,
                                               unsigned n, int k, float alpha = 1) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;
  for (int i = 0; i < k; ++i) c[row * n + col] += alpha * a[row * k + i] * b[i * n + col];
  printf("} %c", '}');
}
}}
__global__ void count(uchar4* in, unsigned long long* total, int grid) {
  extern __shared__ int partial[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < grid) atomicAdd(total, in[i].x);
})";

/// Also checks that the reader of experiments accepts it.
experiment_draft make_checked_draft(std::string_view source, const std::string& kernel = "") {
  const temporary_directory directory;
  const auto write = [&](const char* name, std::string_view text) {
    replace_file(directory.path() / name, text, durability::survives_kill);
    return directory.path() / name;
  };
  write("types.h",
        "#if 0\ntypedef float real;\n#else\nusing real = double;\n#endif\n"
        "__global__ void in_header(char* x) { *x = 0; }");
  const auto functions = scan_functions(preprocess_local_files(write("it's: #1.cu", source)));
  auto draft = make_experiment_draft(functions, {"it's: #1.cu", "r.py", kernel});
  write("r.py", draft.python);
  parse_experiment(draft.yaml, directory.path() / "e.yaml");
  return draft;
}

TEST(draft, infers_roles_shapes_and_the_grid) {
  const auto draft = make_checked_draft(matrix_source);
  EXPECT_THAT(
      draft.yaml,
      AllOf(
          HasSubstr(
              "inputs:\n    a: float[m, k]\n    b: float[k, n]\n  in_outs:\n    c: double[m, n]\n"),
          HasSubstr("kernel: 'lab::multiply<float, Tile>'"),
          HasSubstr("args: [a, b, c, m, n, k, 0.5]"), HasSubstr("TODO: choose alpha"),
          HasSubstr(R"x({x: "ceil_div(n, block.x)", y: "ceil_div(m, block.y)"})x"),
          HasSubstr("  Tile: 16\n"), HasSubstr("#   count\n"), Not(HasSubstr("commented"))));
  EXPECT_THAT(draft.python, HasSubstr("def compute_outputs(a, b, c):"));
}

TEST(draft, assumes_a_matrix_product_for_the_sizes_m_n_and_k) {
  EXPECT_THAT(make_checked_draft("__global__ void k(int M, int N, int K, const int* A, const int* "
                                 "B, int* C) { f(A, B, C); }")
                  .yaml,
              AllOf(HasSubstr("A: int32[M, K] "), HasSubstr("B: int32[K, N] "),
                    HasSubstr("C: int32[M, N] ")));
}

TEST(draft, selects_a_kernel_and_avoids_reserved_names) {
  const auto draft = make_checked_draft(matrix_source, "count");
  EXPECT_THAT(draft.yaml,
              AllOf(HasSubstr("in: uint8[grid_, 4]\n  outputs:\n    total: uint64[1]\n"),
                    HasSubstr("zero: [total]"), HasSubstr("shared_bytes")));
  EXPECT_THAT(draft.python, HasSubstr("def compute_outputs(in_):"));
  EXPECT_THROW(make_checked_draft(matrix_source, "absent"), input_error);
  EXPECT_THROW(make_checked_draft("int main() {}"), input_error);
}

TEST(draft, takes_the_kernel_of_a_header_only_if_the_file_has_none_or_on_request) {
  const auto from_header = HasSubstr("kernel: in_header");
  EXPECT_THAT(make_checked_draft(matrix_source).yaml, Not(HasSubstr("in_header")));
  EXPECT_THAT(make_checked_draft(matrix_source, "in_header").yaml, from_header);
  EXPECT_THAT(make_checked_draft("#include \"types.h\"").yaml, from_header);
}

TEST(draft, finds_a_reference_that_returns_the_output) {
  const auto draft = make_checked_draft(R"(
void check_on_host(float* a, float* b, int n) {}
float sum_cpu(const float* values, int count) { return 0; }
__global__ void sum(float* out, const float* x, int n) { atomicAdd(&out[0], x[threadIdx.x]); })");
  EXPECT_THAT(draft.yaml, HasSubstr("function: sum_cpu\n    args: [x, n]"));
  EXPECT_EQ(draft.python, "");
}

TEST(draft, follows_local_pointers_and_derived_indices_and_limits_the_inputs) {
  const auto draft = make_checked_draft(R"(
__global__ void loss(float* losses, float* gradient, float* counts, const float* p, const int* labels, int B, int T, int V) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, count = B * T;
  if (i >= count) return;
  const int b = i / T, t = i % T, label = labels[b * T + t];
  const float* row = p + (b * T + t) * V;
  float* gradient_row = gradient + b * T * V + t * V;
  float* counter = &counts[label];
  losses[i] = -logf(row[label]);
  gradient_row[label] -= 1;
  atomicAdd(counter, 1);
}
__global__ void serial_loss(float* losses, float* gradient, float* counts, const float* p, const int* labels, int B, int T, int V) {
  counts[labels[0]] += 1;
})");
  EXPECT_THAT(draft.yaml,
              AllOf(HasSubstr("inputs:\n    p: float[B, T, V]\n    labels: int32[B, T]\n"
                              "  in_outs:\n    gradient: float[B, T, V]\n"
                              "  outputs:\n    losses: float[B, T]\n    counts: float[V]\n"),
                    HasSubstr("ceil_div(B * T, block.x)"), HasSubstr("  p: uniform(0.01, 1) "),
                    HasSubstr("  labels: uniform(0, V - 1) "),
                    testing::ContainsRegex("zero: .counts.*serial_loss.*zero: .counts")));
}

TEST(draft, an_incomplete_source_gives_a_draft_or_an_input_error) {
  std::mt19937 generator(1);
  int draft_count = 0;
  for (int trial = 0; trial < 500; ++trial) try {
      std::string source(matrix_source);
      source.erase(generator() % source.size(), generator() % 40);
      source.resize(source.size() - generator() % (source.size() / 2));
      EXPECT_THAT(make_experiment_draft(scan_functions(source), {"k.cu", "r.py"}).yaml,
                  HasSubstr("variants:"));
      ++draft_count;
    } catch (const input_error& error) {
      EXPECT_THAT(error.what(), HasSubstr("no __global__ function"));
    }
  EXPECT_GT(draft_count, 250);
}

}  // namespace
}  // namespace klab::test
