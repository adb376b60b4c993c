// Memory counts, `klab profile`, energy and interleaved timing, through the program.
#include "cli/harness/harness.hpp"
#include "model/metric_names.hpp"

namespace klab::test {
namespace {

constexpr auto add_kernels =
    R"(#define ADD(name) __global__ void name(const float* a, const float* b, float* c)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
ADD(coalesced) { c[INDEX] = a[INDEX] + b[INDEX]; }
ADD(strided) {
  const int i = INDEX % 128 * 32 + INDEX / 128;
  const float sum = a[i] + b[i];
  c[i] = sum;
}
ADD(vectorized) {
  if (INDEX >= 1024) return;
  const float4 x = ((const float4*)a)[INDEX], y = ((const float4*)b)[INDEX];
  ((float4*)c)[INDEX] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}
template <class T, int Stride>
ADD(staged) {
  __shared__ T values[128 * Stride];
  values[(127 - threadIdx.x) * Stride] = a[INDEX ^ 127];
  __syncthreads();
  c[INDEX] = float(values[threadIdx.x * Stride]) + b[INDEX];
}
ADD(staged_vectors) {
  __shared__ float4 pairs[128];
  pairs[127 - threadIdx.x] = make_float4(a[INDEX ^ 127], 0, b[INDEX ^ 127], 0);
  __syncthreads();
  const float4 pair = pairs[threadIdx.x];
  c[INDEX] = pair.x + pair.y + pair.z + pair.w;
}
ADD(staged_rows) {
  __shared__ float rows[128][8];
  for (int i = 0; i < 8; ++i) rows[127 - threadIdx.x][i] = i == 0 ? a[INDEX ^ 127] : 0;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 8; ++i) sum += rows[threadIdx.x][i];
  c[INDEX] = sum + b[INDEX];
}
)";

constexpr auto add_experiment = R"(problem: vector_add
sizes: {n: 4096}
launch: {block: 128}
repetitions: 2
variants:
  - {name: coalesced, source: add.cu, kernel: coalesced, args: [a, b, c]}
  - {name: strided, source: add.cu, kernel: strided, args: [a, b, c]}
  - {name: vectorized, source: add.cu, kernel: vectorized, args: [a, b, c]}
  - {name: conflicting, source: add.cu, kernel: "staged<float, 8>", args: [a, b, c]}
  - {name: doubles, source: add.cu, kernel: "staged<double, 1>", args: [a, b, c]}
  - {name: staged_vectors, source: add.cu, kernel: staged_vectors, args: [a, b, c]}
  - {name: staged_rows, source: add.cu, kernel: staged_rows, args: [a, b, c]}
)";

class profile : public device_test {
 protected:
  /// Skips the test on a GPU whose counters cannot be read, after checking the one warning.
  static void skip_without_counters(const command_output& output) {
    constexpr std::string_view warning = "no hardware counters: ";
    if (!output.errors.contains(warning)) return;
    EXPECT_EQ(output.errors.find(warning), output.errors.rfind(warning));
    EXPECT_EQ(output.status.code, 0);
    GTEST_SKIP() << output.errors;
  }
};
INSTANTIATE_FOR_EACH_DEVICE(profile);

TEST_P(profile, counts_sectors_and_bank_conflicts_and_names_their_lines) {
  write_file("add.cu", add_kernels);
  const auto run = run_experiment(add_experiment + std::string("metrics: [memory]"));
  skip_without_counters(run);
  if (IsSkipped()) return;
  const auto get_counts = [&](const char* variant) {
    const auto& result = run.get_result(variant);
    return std::vector{find_metric(result, metric_names::load_sectors),
                       find_metric(result, metric_names::store_sectors),
                       find_metric(result, metric_names::bank_conflicts)};
  };
  EXPECT_THAT(get_counts("coalesced"), ElementsAre(4, 4, 0));
  EXPECT_THAT(get_counts("strided"), ElementsAre(32, 32, 0));
  EXPECT_THAT(get_counts("vectorized"), ElementsAre(16, 16, 0));
  // Each of 128 warps makes 2 requests of 8 wavefronts.
  EXPECT_THAT(get_counts("conflicting"), ElementsAre(4, 4, 128 * 2 * 7));
  EXPECT_THAT(get_counts("doubles"), ElementsAre(4, 4, 0));
  EXPECT_THAT(get_counts("staged_vectors"), ElementsAre(4, 4, 0));
  EXPECT_THAT(run.get_result("staged_rows").profile.value().lines,
              testing::Contains(testing::FieldsAre(testing::_, 33, access_kind::shared_load,
                                                   128 * 2, 128 * 2 * 8, 128 * 2 * 4)));

  const auto listing = run_klab({"profile", run.output_directory, "strided"}).output;
  EXPECT_THAT(listing,
              HasSubstr("    7    c[i] = sum;\n"
                        "       ^ store: 32 sectors a request, where 4 would do (128 requests)\n"));
  if (is_gpu()) return;  // there, launch latency is the limit at this size
  EXPECT_THAT(run.output, AllOf(HasSubstr("bank conflicts"), Not(HasSubstr("*"))));
  EXPECT_THAT(
      run_klab({"profile", run.output_directory}).output,
      AllOf(HasSubstr("vectorized n=4096 block=128\n  no uncoalesced access"),
            HasSubstr("uncoalesced store at add.cu:7: 32 sectors a request, where 4 would do"),
            HasSubstr("bank conflict in the shared load at add.cu:19: 8 wavefronts a request, "
                      "where 1 would do")));
}

TEST_P(profile, names_the_limit_of_each_transpose) {
  write_file("t.yaml",
             "problem: transpose\nvariants: [naive, tiled, padded]\nlaunch: {block: 32x8}\n"
             "repetitions: 2\nsizes: {rows: 4096, cols: rows}\ncpu: {sizes: {rows: 64, cols: 64}}");
  const auto output = run_klab({"profile", "t.yaml", "--device", GetParam()});
  skip_without_counters(output);
  if (IsSkipped()) return;
  EXPECT_EQ(output.status.code, 0);
  const auto padded = output.output.find("t/padded");
  EXPECT_THAT(
      output.output.substr(0, padded),
      testing::ContainsRegex("uncoalesced store at transpose.cu:[0-9]+: 32 sectors.*t/tiled.*"
                             "conflict in the shared load at tiles.cu:[0-9]+: 32 wavefronts"));
  EXPECT_THAT(output.output.substr(padded), Not(HasSubstr("would do")));

  const auto unknown = run_klab({"profile", "t.yaml", "tield", "--device", GetParam()});
  EXPECT_EQ(unknown.status.code, 2);
  EXPECT_THAT(unknown.errors, HasSubstr("no case has the variant 'tield'"));
}

class cpu_profile : public device_test {};
INSTANTIATE_FOR_DEVICE(cpu_profile, "cpu");

TEST_P(cpu_profile, samples_a_large_grid_unless_the_experiment_asks_for_the_counts) {
  const std::string yaml =
      "problem: transpose\nvariants: [tiled]\nsizes: {rows: 512, cols: rows}\nrepetitions: 1\n";
  for (const bool is_requested : {false, true}) {
    const auto run = run_experiment(yaml + (is_requested ? "metrics: memory" : ""));
    const auto& result = run.get_result("tiled");
    EXPECT_EQ(result.profile.value().is_sampled, !is_requested);
    EXPECT_EQ(find_metric(result, metric_names::bank_conflicts), 512 * 512 / 32 * 31);
  }
}

TEST_P(cpu_profile, takes_one_case_of_a_search_without_searching_again) {
  const auto file =
      write_file("search.yaml",
                 "problem: transpose\nvariants: [naive]\nsizes: {rows: 64, cols: 64}\n"
                 "launch: {block: [32x4, 32x8]}\nsearch: {max_cases: 2}");
  EXPECT_THAT(run_klab({"profile", file, "--device", "cpu"}).errors, HasSubstr("has a search"));
  const auto search = record_run({"run", file, "--device", "cpu"});
  const auto id = search.record.experiments.at(0).cases.at(1).id;
  const auto profiled = record_run({"profile", search.output_directory, id});
  EXPECT_THAT(profiled.output, HasSubstr("uncoalesced store")) << profiled.errors;
  ASSERT_EQ(profiled.record.experiments.at(0).cases.size(), 1);
  EXPECT_EQ(profiled.record.experiments[0].cases[0].id, id);
}

TEST_P(cpu_profile, profiles_the_best_cases_of_all_workloads_of_a_search_in_one_run) {
  write_file("search.yaml",
             "problem: vector_add\nvariants: [naive]\nsizes: {n: [32, 64]}\nlaunch: {block: [32, "
             "64]}\nsearch:");
  const auto search = record_run({"run", "search.yaml", "--device", "cpu"});
  ASSERT_EQ(search.record.experiments.at(0).cases.size(), 4);
  const auto profiled = record_run({"profile", search.output_directory});
  const auto& cases = profiled.record.experiments.at(0).cases;
  ASSERT_EQ(cases.size(), 2);
  EXPECT_EQ(cases[0].values.at(0).str(), "32");
  EXPECT_EQ(cases[1].values.at(0).str(), "64");
  for (const auto& record : cases) {
    EXPECT_TRUE(record.stored->result.profile);
    EXPECT_TRUE(
        std::ranges::contains(search.record.experiments[0].cases, record.id, &case_record::id));
  }
}

TEST_P(cpu_profile, a_variant_name_does_not_select_the_ids_that_start_with_it) {
  write_file("add.cu", std::string("\xEF\xBB\xBF") + add_kernels);
  const auto run = run_experiment(R"(problem: vector_add
sizes: {n: {from: 1, to: 40}}
launch: {block: n}
repetitions: 1
variants:
  - {name: c, source: add.cu, kernel: coalesced, args: [a, b, c]}
  - {name: other, source: add.cu, kernel: coalesced, args: [a, b, c]}
)");
  ASSERT_TRUE(std::ranges::any_of(run.record.experiments.at(0).cases, [](auto& record) {
    return record.id.starts_with('c') && record.variant.str() == "other";
  }));
  for (const fs::path& input : {run.output_directory, fs::path("test.yaml")}) {
    EXPECT_THAT(run_klab({"profile", input, "c", "--device", "cpu"}).output,
                AllOf(HasSubstr("test/c n=40"), Not(HasSubstr("test/other")),
                      HasSubstr("    1  #define ADD")));
  }
}

TEST_P(cpu_profile, rejects_an_unknown_group_and_a_counter_without_a_suffix) {
  const auto run =
      run_experiment("problem: squares\nsizes: {n: 1}\nmetrics: [memroy, dram__bytes]");
  EXPECT_EQ(run.get_exit_code(), 2);
  EXPECT_THAT(run.errors, AllOf(HasSubstr("did you mean 'memory'?"), HasSubstr("needs a suffix")));
}

class gpu_profile : public profile {};
INSTANTIATE_FOR_DEVICE(gpu_profile, "cuda");

TEST_P(gpu_profile, covers_each_launch_of_a_library_and_reports_an_unknown_counter) {
  const std::string yaml = "problem: reduce_i32\nvariants: [library]\nsizes: {n: 2^20}\nmetrics: ";
  const auto run = run_experiment(yaml + "[execution, sm__ctas_launched.sum]");
  skip_without_counters(run);
  if (IsSkipped()) return;
  EXPECT_GE(run.get_result("library").profile.value().kernels.size(), 2);
  EXPECT_GT(find_metric(run.get_result("library"), "sm__ctas_launched.sum"), 2);

  const auto unknown = run_experiment(yaml + "[execution, sm__nothing.sum]");
  EXPECT_EQ(unknown.get_status("library"), "pass");
  EXPECT_THAT(unknown.errors, HasSubstr("has no metric 'sm__nothing.sum'"));
}

TEST_P(gpu_profile, names_each_limit_from_the_counters) {
  write_file("limits.cu", R"(
    #define ADD(name) __global__ void name(const float* a, const float* b, float* c, int n, int zero)
    #define FOR_ELEMENTS for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    __device__ int scramble(float value, int round_count) {
      float x = value, y = -value;
      for (int round = 0; round < round_count; ++round) x = x * x + value, y = y * y + value;
      return __float_as_int(x + y);
    }
    ADD(plain) { FOR_ELEMENTS c[i] = a[i] + b[i]; }
    ADD(arithmetic) { FOR_ELEMENTS c[i] = a[i] + b[i + (scramble(a[i], 512) & zero)]; }
    ADD(divergent) { FOR_ELEMENTS c[i] = a[i] + b[i + (scramble(a[i], i % 32 ? 0 : 512) & zero)]; }
    ADD(indexed) {
      FOR_ELEMENTS {
        float values[64];
        for (int j = 0; j < 64; ++j) values[j] = a[i] * (j + 1);
        c[i] = values[zero] + b[i];
      }
    })");
  write_file("limits.yaml", R"(problem: vector_add
sizes: {n: 2^22}
repetitions: 2
variants:
  - {name: arithmetic, source: limits.cu, kernel: arithmetic, args: &args [a, b, c, n, 0]}
  - {name: divergent, source: limits.cu, kernel: divergent, args: *args}
  - {name: indexed, source: limits.cu, kernel: indexed, args: *args}
  - {name: few_blocks, source: limits.cu, kernel: plain, args: *args, launch: {grid: 4}}
  - {name: few_warps, source: limits.cu, kernel: plain, args: *args, launch: {block: 32, grid: 256}}
  - {name: plain, source: limits.cu, kernel: plain, args: *args}
)");
  const auto output = run_klab({"profile", "limits.yaml"});
  skip_without_counters(output);
  if (IsSkipped()) return;
  for (const std::string expected :
       {"arithmetic[^/]*  (arithmetic|instruction count): ", "divergent[^/]*  divergence: ",
        "indexed[^/]*  local memory: ", "few_blocks[^/]*  small grid: a block count of 4 ",
        "few_warps[^/]*  low occupancy: [^/]*  memory latency: "})
    EXPECT_THAT(output.output, testing::ContainsRegex("limits/" + expected));
  EXPECT_THAT(run_klab({"profile", "limits.yaml", "plain", "--set", "sizes.n=256"}).output,
              HasSubstr("  launch latency: "));
}

TEST_P(gpu_profile, prints_the_code_of_the_launched_kernel) {
  write_file("add.cu", add_kernels);
  write_file("add.yaml", add_experiment);
  const auto output = run_klab({"profile", "add.yaml", "vectorized", "--ptx", "--sass"});
  EXPECT_THAT(output.output, AllOf(HasSubstr("ld.global"), HasSubstr("LDG.E.128")))
      << output.errors;
}

TEST_P(gpu_profile, times_close_contenders_in_the_same_rounds) {
  write_file("add.cu", add_kernels);
  const auto run = run_experiment(R"(problem: vector_add
sizes: {n: 2^24}
variants:
  - {name: first, source: add.cu, kernel: coalesced, args: [a, b, c]}
  - {name: second, source: add.cu, kernel: coalesced, args: [a, b, c]}
)");
  const auto &first = run.get_result("first").interleaved,
             &second = run.get_result("second").interleaved;
  ASSERT_TRUE(first && second) << run.output;
  EXPECT_EQ(first->group, second->group);
  EXPECT_GE(first->rounds_us.size(), 8);
}

}  // namespace
}  // namespace klab::test
