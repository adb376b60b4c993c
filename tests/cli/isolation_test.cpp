// A crash or a hang fails only its own case, and plugins are isolated from each other.
#include "base/statistics.hpp"
#include "cli/harness/harness.hpp"

namespace klab::test {
namespace {

class isolation : public device_test {};
INSTANTIATE_FOR_EACH_DEVICE(isolation);

const std::vector<std::string> fault_plugins{"wrong_values", "accidents"};

auto has_status(const char* status, const char* message_part) {
  return AllOf(testing::StartsWith(status), HasSubstr(message_part));
}

std::string make_copy_experiment(const std::string& variants) {
  return "problem: copy_floats\nsizes: {n: 1000}\nvariants: [" + variants + "]\n";
}

TEST_P(isolation, a_crash_fails_only_its_own_case) {
  const auto result =
      run_experiment(make_copy_experiment("null_pointer, asserts, segfaults, exits, throws, right"),
                     fault_plugins);
  EXPECT_THAT(
      result.get_statuses(),
      ElementsAre(has_status("crash", is_gpu() ? "illegal memory access" : "null pointer"),
                  has_status("crash", "i != 3"), has_status("crash", "Segmentation fault"),
                  has_status("crash", "exit code 0"), has_status("crash", "out of ideas"), "pass"));
  EXPECT_EQ(result.get_exit_code(), 1);
}

TEST_P(isolation, wrong_crash_and_timeout_are_each_followed_by_a_pass) {
  const auto result = run_experiment(
      make_copy_experiment("skips_last, right, null_pointer, declares_zero, outlasts, "
                           "synchronises, host_hangs, slow") +
          "timeout: 1",
      fault_plugins);
  EXPECT_THAT(result.get_statuses(),
              ElementsAre(has_status("wrong", "out[999]"), "pass", has_status("crash", ""), "pass",
                          has_status("timeout", "within 1 s"), "pass",
                          has_status("timeout", "within 1 s"), "pass"));
  EXPECT_EQ(result.get_exit_code(), 1);
}

TEST_P(isolation, the_timeout_is_for_each_call) {
  EXPECT_THAT(
      run_experiment(make_copy_experiment("slow") + "timeout: 1\nrepetitions: 700", fault_plugins)
          .get_statuses(),
      ElementsAre("pass"));
}

TEST_P(isolation, a_timeout_that_is_shorter_than_the_poll_interval_is_enforced) {
  EXPECT_THAT(run_experiment(make_copy_experiment("sleeps_180_ms") + "timeout: 10ms", fault_plugins)
                  .get_statuses(),
              ElementsAre(has_status("timeout", "within 0.01 s")));
}

TEST_P(isolation, a_crash_in_the_reference_fails_only_its_own_size) {
  EXPECT_THAT(
      run_experiment("problem: bad_reference\nsizes: {n: [1, 2, 3]}", fault_plugins).get_statuses(),
      ElementsAre("pass", has_status("crash", "the problem's code"), "pass"));
}

TEST_P(isolation, a_launch_that_exceeds_a_limit_names_the_limit) {
  EXPECT_THAT(
      run_experiment(make_copy_experiment(
                         "huge_block, huge_shared, huge_chevrons, {name: right, launch: {block: "
                         "2048}}, right"),
                     fault_plugins)
          .get_statuses(),
      ElementsAre(has_status("launch_error", "2048 threads, but the device allows 1024"),
                  has_status("launch_error", "shared memory"), has_status("launch_error", "1024"),
                  has_status("launch_error", "1024"), "pass"));
}

TEST_P(isolation, work_outside_the_timed_stream_is_measured_in_full) {
  const auto result = run_experiment(
      make_copy_experiment(
          "own_stream, blocking_stream, synchronises, many_launches, right, unseen_stream"),
      fault_plugins);
  EXPECT_THAT(result.get_statuses(), AllOf(testing::SizeIs(6), testing::Each("pass")));
  // Their kernel waits 200 µs.
  for (const char* variant : {"own_stream", "blocking_stream", "unseen_stream"}) {
    EXPECT_GT(estimate_median(result.get_result(variant).samples_us).median, 195) << variant;
  }
  for (const char* variant : {"own_stream", "synchronises"}) {
    EXPECT_EQ(result.get_result(variant).timer, is_gpu() ? timer_kind::wall : timer_kind::emulated)
        << variant;
  }
  for (const char* variant : {"blocking_stream", "many_launches", "right"}) {
    EXPECT_EQ(result.get_result(variant).timer,
              is_gpu() ? timer_kind::events : timer_kind::emulated)
        << variant;
  }
}

TEST_P(isolation, excessive_output_is_truncated_and_escaped) {
  const auto result =
      run_experiment(make_copy_experiment("floods, right") + "repetitions: 2", fault_plugins);
  EXPECT_THAT(result.get_statuses(), ElementsAre("pass", "pass"));
  EXPECT_THAT(result.get_result("floods").output,
              AllOf(HasSubstr("bytes omitted"), testing::SizeIs(testing::Lt(24 << 10))));
  EXPECT_EQ(result.get_result("right").output, "");
  EXPECT_THAT(result.output, Not(AnyOf(HasSubstr("\x1b"), HasSubstr("\r"))));
  EXPECT_EQ(std::ranges::count(read_file(result.output_directory / "test.csv"), '\n'), 3);
}

TEST_P(isolation, fast_math_stays_in_its_own_plugin) {
  const auto second_experiment = write_file("later.yaml", "problem: denormals\nsizes: {n: 100}");
  const auto result =
      run_experiment(make_copy_experiment("fast_nan"),
                     {"wrong_values", "fast_math", "problem_features"}, {second_experiment});
  EXPECT_THAT(result.get_statuses(), ElementsAre(has_status("wrong", "out[9] is NaN"), "pass",
                                                 has_status("wrong", "is 0, expected")));
}

TEST_P(isolation, plugins_with_the_same_names_each_run_their_own_code) {
  const auto result = run_experiment("problem: twin_a\nsizes: {n: 1}", {"twin_a", "twin_b"},
                                     {write_file("b.yaml", "problem: twin_b\nsizes: {n: 1}"),
                                      write_file("a.yaml", "problem: twin_a\nsizes: {n: 2}")});
  EXPECT_THAT(result.get_statuses(), ElementsAre("pass", "pass", "pass"));
}

TEST_P(isolation, out_of_memory_is_skipped_with_required_and_free_bytes) {
  const auto result = run_experiment(
      "problem: copy_floats\nvariants: [right]\nsizes: {n: [2^44, 2^62, 10]}", {"wrong_values"});
  EXPECT_THAT(result.get_statuses(), ElementsAre(has_status("skipped", "iB of "),
                                                 has_status("skipped", "B is free"), "pass"));
  EXPECT_EQ(result.get_exit_code(), 0);
  EXPECT_EQ(
      run_experiment("problem: copy_floats\nvariants: [right]\nsizes: {n: 2^44}", {"wrong_values"})
          .get_exit_code(),
      3);
}

TEST_P(isolation, an_invalid_plugin_is_rejected_with_its_name_and_the_cause) {
  const auto get_error = [&](const fs::path& file) {
    const auto result =
        run_experiment(make_copy_experiment("right"), {"wrong_values"}, {"--plugins", file});
    EXPECT_EQ(result.get_exit_code(), 2);
    EXPECT_FALSE(fs::exists(result.output_directory));
    return result.errors;
  };
  const auto plugins = get_build_path("tests/plugins");
  EXPECT_THAT(get_error(write_file("text.so", "hello")), HasSubstr("text.so: not a library"));
  EXPECT_THAT(get_error("absent.so"), HasSubstr("absent.so: no such plugin"));
  EXPECT_THAT(get_error(plugins / "no_entry.so"), HasSubstr("no_entry.so: not a klab plugin"));
  EXPECT_THAT(get_error(plugins / "other_abi.so"),
              HasSubstr("other_abi.so: built for ABI version 99, but this klab has version 1"));
  EXPECT_THAT(get_error(plugins / "dies_on_load.so"),
              HasSubstr("dies_on_load.so: loading it ended with signal 6"));
  EXPECT_THAT(get_error(plugins / "other_buffers.cpu.so"),
              AllOf(HasSubstr("other_buffers."), HasSubstr("input double in"),
                    HasSubstr("input float in")));
  fs::copy(plugins / ("wrong_values." + GetParam() + ".so"), get_directory() / "again.so");
  EXPECT_THAT(get_error("again.so"), HasSubstr("problem 'copy_floats' is also in"));
}

}  // namespace
}  // namespace klab::test
