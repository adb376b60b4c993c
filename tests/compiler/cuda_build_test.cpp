// Builds for a GPU, which requires nvcc but no GPU.
#include "base/error.hpp"
#include "cli/harness/harness.hpp"
#include "compiler/build_groups.hpp"
#include "compiler/compile.hpp"
#include "compiler/input_files.hpp"

namespace klab::test {
namespace {

using testing::Contains;

class cuda_build : public testing::Test, public sandbox {
 protected:
  void SetUp() override {
    if (!KLAB_WITH_CUDA) GTEST_SKIP() << "this build has no GPU device";
  }
  build_request make_request(const std::string& source, const std::string& capability) const {
    return make_bare_request({.source = write_file("k.cu", source), .calls = {{.kernel = "k"}}},
                             {device_kind::cuda, capability});
  }
  build_result build(const build_request& request) const {
    return compile(request, build_directory_.path(), {});
  }

  temporary_directory build_directory_;
};

TEST_F(cuda_build, only_an_architecture_option_replaces_the_target) {
  const auto get_arguments = [&](const std::string& capability, const argument_list& flags) {
    auto request = make_request("", capability);
    request.flags = flags;
    return make_build_commands(request).front();
  };
  const argument_list lookalikes{"-I/home/me/research", "-Xcompiler=-march=native", "-DHAS_rdc"};
  EXPECT_THAT(get_arguments("8.9", lookalikes),
              AllOf(Contains("-gencode=arch=compute_89,code=sm_89"), Contains("--no-device-link")));
  EXPECT_THAT(get_arguments("9.0", {}), Contains("-gencode=arch=compute_90a,code=sm_90a"));
  EXPECT_THAT(get_arguments("12.0", {}), Contains("-gencode=arch=compute_120a,code=sm_120a"));
  for (const auto& flags : std::vector<argument_list>{{"-arch=sm_80"},
                                                      {"-arch", "sm_80"},
                                                      {"--gpu-architecture=sm_80"},
                                                      {"-gencode", "arch=compute_80,code=sm_80"}}) {
    EXPECT_THAT(get_arguments("9.0", flags), Not(Contains(HasSubstr("sm_90")))) << flags[0];
  }
}

TEST_F(cuda_build, links_a_merged_request_unless_a_symbol_is_undefined) {
  auto request = make_request(R"(
void k(int* out) { cudaMemset(out, 0, 4); }
void undefined(int* out);
void other(int* out) { undefined(out); }
)",
                              "9.0");
  request.is_function = true;
  request.signatures = {"int*"};
  std::array members{request, request};
  const auto result = build(merge_requests(members));
  EXPECT_EQ(result.status, case_status::pass) << result.log;
  members[1].kernels = {"other"};
  EXPECT_THAT(build(merge_requests(members)).message, HasSubstr("undefined reference"));
}

TEST_F(cuda_build, accepts_wgmma_and_macros_in_pragma_unroll) {
  auto request = make_request(R"(
__global__ void k(T* out) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll STEPS
  for (int i = 0; i < N; ++i) out[i] = block_size;
#pragma unroll N
  for (int i = 0; i < N; ++i) out[i] += min;
}
)",
                              "9.0");
  request.defines = {{"STEPS", "(8 / 2)"},  {"N", "16"},  {"T", "float"},
                     {"block_size", "256"}, {"min", "1"}, {"DATE", "2024-08-09"}};
  const auto result = build(request);
  EXPECT_EQ(result.status, case_status::pass) << result.log;

  // A resumed run with an empty cache compares the preprocessor's list with the build's.
  const temporary_directory empty_directory;
  const auto built = find_input_files(request, build_directory_.path(), {});
  const auto scanned = find_input_files(request, empty_directory.path(), {});
  EXPECT_THAT(built.user, ElementsAre(get_directory() / "k.cu"));
  EXPECT_EQ(scanned.user, built.user);
  EXPECT_EQ(scanned.system, built.system);
}

TEST_F(cuda_build, links_the_driver_and_cusparse_only_into_a_plugin_that_calls_them) {
  write_file("driver.cu", R"(#include <cuda.h>
#include <cusparse.h>
#include <vector_add/problem.hpp>
KLAB_VARIANT(vector_add, driver)(vector_add&, klab::launch&) {
  cuCtxSynchronize();
  cusparseDestroy(nullptr);
}
)");
  const auto result = run_klab({"build", "driver.cu", "--device", "cuda"});
  ASSERT_EQ(result.status.code, 0) << result.errors;
  EXPECT_THAT(read_file(get_directory() / "driver.cuda.so"),
              AllOf(HasSubstr("libcuda.so.1"), HasSubstr("libcusparse.so")));
  const auto lab = get_build_path("lib/klab/plugins/squares.cuda.so");
  EXPECT_THAT(
      run_command({{"readelf", "--dynamic", lab}}).output,
      AllOf(HasSubstr("NEEDED"), Not(HasSubstr("libcuda.so")), Not(HasSubstr("libcusparse"))));
}

TEST_F(cuda_build, a_gpu_that_the_toolkit_does_not_know_is_a_machine_error) {
  auto request = make_request("__global__ void k() {}", "99.0");
  EXPECT_THAT([&] { build(request); },
              testing::ThrowsMessage<machine_error>(HasSubstr("compute capability 99.0")));
  request.flags.emplace_back("-arch=sm_990");
  EXPECT_EQ(build(request).status, case_status::build_error);
}

TEST_F(cuda_build, lists_the_headers_of_a_second_source_and_under_a_colon) {
  auto request = make_request("#include <first.h>\n__global__ void k() {}", "8.0");
  const auto first_header = write_file("a:b/first.h", "");
  const auto second_header = write_file("second.h", "");
  const auto second_source = write_file("second.cu", "#include \"second.h\"\n");
  request.include_directories = {first_header.parent_path()};
  request.flags.push_back(second_source);
  const auto result = build(request);
  EXPECT_EQ(result.status, case_status::pass) << result.log;
  EXPECT_THAT(find_input_files(request, build_directory_.path(), {}).user,
              ElementsAre(request.sources.front(), first_header, second_source, second_header));
}

TEST_F(cuda_build, a_rejected_host_compiler_is_a_machine_error) {
  const auto compiler = write_file(
      "future-g++", "#!/bin/sh\nexec '" + get_toolchain(device_kind::cuda).host_compiler.string() +
                        "' -w -U__GNUC__ -D__GNUC__=99 \"$@\"\n");
  fs::permissions(compiler, fs::perms::owner_all);
  environment.push_back("CUDAHOSTCXX=" + compiler.string());
  write_file("plugin.cu", "#include <klab/plugin.hpp>\n");
  const auto result = run_klab({"build", "plugin.cu", "--device", "cuda"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.output + result.errors,
              AllOf(HasSubstr("unsupported GNU version"), HasSubstr("CUDAHOSTCXX")));
}

}  // namespace
}  // namespace klab::test
