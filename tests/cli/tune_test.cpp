// `klab tune`, and the use of its results.
#include <fcntl.h>
#include <fmt/core.h>
#include <csignal>
#include <map>

#include "cli/harness/harness.hpp"
#include "model/search_cost.hpp"
#include "results/journal.hpp"

namespace klab::test {
namespace {

class tune : public device_test {
 protected:
  run_result run_tune(std::vector<std::string> arguments,
                      const std::string& directory = "out") const {
    arguments.insert(arguments.begin(), {"tune", "test.yaml", "--device", GetParam()});
    return record_run(arguments, directory);
  }

  /// The samples of each case by its id: a case that ran again would have others.
  static std::map<std::string, std::vector<float>> get_samples_by_id(const run_record& run) {
    std::map<std::string, std::vector<float>> samples;
    for (const auto& record : run.experiments.at(0).cases)
      samples[record.id] = record.stored->result.samples_us;
    return samples;
  }

  static std::int64_t count_winners(const run_record& run) {
    return std::ranges::count_if(run.experiments.at(0).cases, [](const case_record& record) {
      return is_winner(record.stored->result);
    });
  }

  const std::string block_yaml =
      "problem: vector_add\nvariants: naive\nsizes: {n: [1000, 3000]}\n"
      "launch: {block: {from: 32, to: 1024}}\n";
};
INSTANTIATE_FOR_EACH_DEVICE(tune);

TEST_P(tune, a_search_has_a_row_for_each_case_and_resumes_with_other_limits_and_axes) {
  write_file("test.yaml", block_yaml);
  const auto first = run_tune({"--max-cases", "5"});
  ASSERT_EQ(first.get_exit_code(), 0) << first.errors;
  EXPECT_EQ(first.get_statuses(), std::vector<std::string>(10, "pass"));
  EXPECT_THAT(first.output, HasSubstr(is_gpu() ? "Best of 5: test/naive n=3000" : "cannot rank"));
  EXPECT_EQ(count_winners(first.record), is_gpu() ? 2 : 0);
  EXPECT_EQ(run_klab({"replay", "out", first.record.experiments[0].cases.back().id}).status.code,
            0);
  EXPECT_EQ(run_klab({"export", "out", "--best"}).status.code, is_gpu() ? 0 : 2);

  write_file("test.yaml",
             "problem: vector_add\nvariants: naive\nsizes: {n: [3000, 1000]}\n"
             "launch: {block: {from: 1, to: 1024}}\nsearch: {max_cases: 8}");
  const auto second = run_tune({"--resume"});
  ASSERT_EQ(second.get_exit_code(), 0) << second.errors;
  const auto samples = get_samples_by_id(second.record);
  EXPECT_EQ(samples.size(), 16);
  EXPECT_THAT(samples, testing::IsSupersetOf(get_samples_by_id(first.record)));
  EXPECT_EQ(count_winners(second.record), is_gpu() ? 2 : 0);

  const auto stale = run_tune({"--resume", "--set", "warmup=1"});
  EXPECT_THAT(stale.errors, HasSubstr("16 earlier results are stale"));
  EXPECT_EQ(stale.get_statuses(), std::vector<std::string>(16, "pass"));
}

TEST_P(tune, an_interrupted_search_is_unfinished_and_keeps_its_cases) {
  write_file("test.yaml", block_yaml + "warmup: 200");
  const auto log_file = open_file(get_directory() / "log", O_WRONLY | O_CREAT);
  process running(make_klab_command({"tune", "test.yaml", "--device", GetParam(), "--max-time",
                                     "1h", "--out", "out"}),
                  {log_file.get(), log_file.get()});
  ASSERT_TRUE(wait_until([&] {
    const auto path = get_directory() / "out/klab.journal";
    return fs::exists(path) && read_file(path).contains(" result ");
  }));
  ::kill(running.id(), SIGINT);
  EXPECT_EQ(running.wait().code, 128 + SIGINT);
  EXPECT_THAT(read_file(get_directory() / "log"),
              AllOf(HasSubstr("the search is unfinished; to resume: "),
                    HasSubstr(is_gpu() ? "Best so far" : "cannot rank")));
  EXPECT_THAT(run_klab({"status", "out"}).output, HasSubstr("stopped"));
  const auto earlier = get_samples_by_id(read_journal(get_directory() / "out"));

  const auto resumed = run_tune({"--max-time", "1ms", "--resume"});
  EXPECT_EQ(resumed.get_exit_code(), 0) << resumed.errors;
  EXPECT_THAT(get_samples_by_id(resumed.record), testing::IsSupersetOf(earlier));
}

TEST_P(tune, shards_search_whole_workloads_and_merge) {
  write_file("test.yaml", block_yaml + "search: {max_cases: 3}");
  EXPECT_EQ(run_tune({"--shard", "1/2"}, "shards/1").get_statuses().size(), 3);
  const auto partial = run_klab({"merge", "shards", "--out", "merged"});
  EXPECT_EQ(partial.status.code, 3);
  EXPECT_THAT(partial.errors, HasSubstr("the search of 'test' is unfinished"));
  run_tune({"--shard", "2/2"}, "shards/2");
  const auto merged = record_run({"merge", "shards"}, "merged");
  EXPECT_EQ(merged.get_exit_code(), 0) << merged.errors;
  EXPECT_EQ(merged.get_statuses(), std::vector<std::string>(6, "pass"));
}

TEST_P(tune, a_param_that_no_variant_reads_is_an_error) {
  write_file("test.yaml", block_yaml + "params: {unused: [1, 2]}");
  const auto result = run_tune({"--max-cases", "2"});
  EXPECT_EQ(result.get_exit_code(), 1);
  EXPECT_THAT(result.output, HasSubstr("no variant reads the param 'unused'"));
}

// The race is in the faster configuration, and does not change the output.
TEST_P(tune, a_configuration_with_a_data_race_does_not_win) {
  write_file("add.cu", R"(
    __global__ void add(const float* a, const float* b, float* c, int count, int stride) {
      __shared__ int indices[64];
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      indices[threadIdx.x * stride] = i;
      const bool is_valid = indices[threadIdx.x * stride + count % 2] >= 0;
      for (int round = 0; round < 300 * stride; ++round) __syncthreads();
      if (is_valid && i < count) c[i] = a[i] + b[i];
    })");
  write_file(
      "test.yaml",
      "problem: vector_add\nsizes: {n: 1000}\nparams: {stride: [0, 1]}\nlaunch: {block: 64}\n"
      "variants: {source: add.cu, kernel: add, args: [a, b, c, n, stride]}");
  const auto result = run_tune({"--strategy", "exhaustive"});
  EXPECT_THAT(result.get_statuses(),
              testing::UnorderedElementsAre("pass", testing::ContainsRegex("^wrong: .*[Rr]ace")));
  EXPECT_EQ(count_winners(result.record), is_gpu() ? 1 : 0);
}

TEST_P(tune, the_example_application_launches_the_exported_configuration) {
  fs::copy(fs::canonical(get_build_path("tests/docs")) / "../experiments/tuning", get_directory());
  auto run = record_run({"tune", "tuned_add.yaml", "--device", GetParam(), "--set", "sizes.n=2^16",
                         "--set", "params.items=4", "--max-cases", "4"},
                        "out")
                 .record;
  auto& cases = run.experiments.at(0).cases;
  ASSERT_EQ(cases.size(), 4);
  if (!is_gpu()) {  // the same results, as if a GPU with the CPU device's name had timed them
    run.experiments[0].search->is_finished = false;
    const auto measured = cases;
    auto machine = run.machines.at(0);
    machine.device.id = "cuda:0";
    machine.device.name = "klab CPU device";  // its cudaDeviceProp::name
    fs::remove_all(get_directory() / "out");
    journal rewritten(get_directory() / "out", run, journal::mode::fresh);
    for (std::size_t i = 0; i < measured.size(); ++i) {
      auto stored = *measured[i].stored;
      stored.machine = rewritten.add_machine(machine);
      stored.result.timer = timer_kind::events;
      if (i == 2) stored.result.flags = {winner_flag};
      rewritten.add_result(0, i, stored);
    }
    rewritten.finish_search(0);
    cases = rewritten.get_run().experiments[0].cases;
  }
  const auto winner = std::ranges::find_if(
      cases, [](const case_record& record) { return is_winner(record.stored->result); });
  ASSERT_NE(winner, cases.end());
  EXPECT_THAT(run_klab({"export", "out", "--best", "--format", "csv"}).output,
              testing::MatchesRegex("case,[^\n]*\n" + winner->id + ",[^\n]*\n"));
  write_file("tuned_add.hpp", run_klab({"export", "out", "--best", "--format", "header"}).output);
  const auto application = run_klab({"exec", "application.cu", "--device", GetParam()});
  EXPECT_EQ(application.status.code, 0) << application.errors;
  EXPECT_EQ(application.output, fmt::format("tuned: items={} block={}\n",
                                            winner->values.at(1).str(), winner->block.str()));
}

class gpu_tune : public tune {};
INSTANTIATE_FOR_DEVICE(gpu_tune, "cuda");

TEST_P(gpu_tune, the_energy_objective_prefers_a_full_block_to_one_thread) {
  write_file("test.yaml",
             "problem: vector_add\nvariants: naive\nsizes: {n: 2^24}\nlaunch: {block: [1, 256]}\n"
             "search: {objective: energy_mj}");
  const auto result = run_tune({});
  ASSERT_THAT(result.get_statuses(), ElementsAre("pass", "pass")) << result.errors;
  for (const auto& record : result.record.experiments[0].cases) {
    EXPECT_GT(find_metric(record.stored->result, "energy_mj"), 0);
    EXPECT_EQ(is_winner(record.stored->result), record.block.str() == "256");
  }
}

class trial_builds : public tune {};
INSTANTIATE_FOR_DEVICE(trial_builds, "cuda");

TEST_P(trial_builds, give_the_verdicts_of_a_full_build) {
  const std::string kernels = R"(
    #include <cstdio>
    __constant__ float table[256];
    extern "C" __global__ void scaled(const float* a, const float* b, float* c, float factor) {
      c[threadIdx.x] = a[threadIdx.x] + factor * b[threadIdx.x];
    }
    static __global__ void lookup(const float* a, float* c) { c[threadIdx.x] = a[threadIdx.x] + table[threadIdx.x]; }
    template <int n> __global__ void defaulted(const float* a, const float* b, float* c, int offset = 0) {
      if (threadIdx.x < n) c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x] + offset;
    })";
  write_file("device.cu", kernels);
  write_file("program.cu", kernels + "int main() { std::puts(\"\"); }");
  std::string yaml = "problem: vector_add\nsizes: {n: 256}\nvariants:\n";
  for (const char* file : {"device", "program"}) {
    for (int index = 0;
         const char* keys :
         {"kernel: scaled, args: [a, b, c, 1]", "kernel: lookup, args: [a, c], symbols: {table: b}",
          "kernel: defaulted<n>, args: [a, b, c]", "kernel: defaulted<n - 1>, args: [a, b, c, 0]",
          "kernel: scaled, args: [a, b, c, a]"})
      yaml += fmt::format("- {{name: {0}{1}, source: {0}.cu, {2}}}\n", file, index++, keys);
  }
  write_file("test.yaml", yaml);
  const auto result = run_tune({"--allow-races"});
  for (const std::string file : {"device", "program"}) {
    for (int index = 0; const char* expected : {"pass", "pass", "pass", "wrong", "build_error"})
      EXPECT_THAT(result.get_status(file + std::to_string(index++)), testing::StartsWith(expected));
  }
}

}  // namespace
}  // namespace klab::test
