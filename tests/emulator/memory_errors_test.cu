// Out-of-bounds accesses, pointers to the wrong memory, and missing stream synchronization.

#include "analysis_fixture.hpp"

namespace {

using memory_errors = analysis_test;
using stream_races = analysis_test;

constexpr auto to_device = cudaMemcpyHostToDevice, to_host = cudaMemcpyDeviceToHost;

constexpr int read_line = __LINE__ + 2;
__global__ void read_element(const int* in, int index) {
  [[maybe_unused]] volatile int x = in[index];
}
__global__ void increment(int* values) { ++values[threadIdx.x]; }

TEST_F(memory_errors, include_out_of_bounds_reads_whose_value_is_unused) {
  const int* in = allocate(10);
  EXPECT_EQ(ANALYZE(read_element<<<1, 1>>>(in, 9)), "");
  EXPECT_EQ(ANALYZE(read_element<<<1, 1>>>(in, 10)),
            "memory_errors_test.cu:" + std::to_string(read_line) +
                ": out-of-bounds read: thread (0,0,0) of block (0,0,0) reads element 10 of the "
                "40-byte allocation; is a bounds check missing?");
  EXPECT_THAT(ANALYZE(read_element<<<1, 1>>>(in, -1)), HasSubstr("element -1 of"));
  EXPECT_THAT(ANALYZE(read_element<<<1, 1>>>(nullptr, 3)), HasSubstr("null pointer"));
}

__constant__ int weights[4] = {1, 2, 3, 4};

__global__ void sum_elements(int array, int count) {
  __shared__ int first[4][4], second[16];
  extern __shared__ int dynamic[];
  const int* arrays[] = {first[0], second, dynamic, weights};
  [[maybe_unused]] volatile int sum = 0;
  for (int i = 0; i < count; ++i) sum = sum + arrays[array][i];
}

TEST_F(memory_errors, include_overflows_of_shared_and_constant_arrays) {
  const auto run = [](int array, int count) {
    return ANALYZE(sum_elements<<<1, 1, 64>>>(array, count));
  };
  EXPECT_EQ(run(0, 16) + run(1, 16) + run(2, 16) + run(3, 4), "");
  EXPECT_THAT(run(0, 17), HasSubstr("reads __shared__ first[4][0], but first has 16 elements"));
  EXPECT_THAT(run(1, 17), HasSubstr("reads __shared__ second[16]"));
  EXPECT_THAT(run(2, 17), HasSubstr("element 16 of the 64 bytes of dynamic shared memory"));
  EXPECT_THAT(run(3, 5), HasSubstr("reads weights[4]"));
}

int host_array[4];

__global__ void use_device_heap(int* out) {
  int* value = new int(3);
  *out = *value + "abc"[*value - 3];
  delete value;
}

TEST_F(memory_errors, include_pointers_to_the_wrong_memory) {
  std::vector<int> on_heap(4);
  int on_stack[4] = {};
  for (int* pointer : {on_heap.data(), +on_stack, +host_array})
    EXPECT_THAT(ANALYZE(increment<<<1, 4>>>(pointer)), HasSubstr("host pointer in a kernel"));
  int* buffer = allocate(4);
  EXPECT_THAT(ANALYZE(on_stack[0] = buffer[2]),
              ContainsRegex("memory_errors_test.cu:[0-9]+: device pointer on the host"));
  EXPECT_EQ(ANALYZE(use_device_heap<<<1, 1>>>(buffer)), "");
  EXPECT_THAT(ANALYZE(increment<<<1, 4>>>(on_heap.data())), HasSubstr("host pointer in a kernel"));
}

TEST_F(memory_errors, include_use_after_free) {
  int* buffer = nullptr;
  EXPECT_THAT(ANALYZE(cudaMalloc(&buffer, 16); cudaFree(buffer); increment<<<1, 4>>>(buffer)),
              ContainsRegex("use after free: .* allocation at memory_errors_test.cu:[0-9]+, which "
                            "was freed at memory_errors_test.cu"));
}

TEST_F(memory_errors, include_copies_with_a_wrong_direction_or_size) {
  int host[8] = {};
  int* buffer = allocate(4);
  EXPECT_EQ(ANALYZE(cudaMemcpy(buffer, host, 16, to_device);
                    cudaMemcpy(host, buffer, 16, cudaMemcpyDefault);
                    cudaMemcpyFromSymbol(host, weights, 16)),
            "");
  EXPECT_THAT(ANALYZE(cudaMemcpy(host, buffer, 16, to_device)),
              ContainsRegex("test.cu:[0-9]+: wrong copy direction: the destination of a "
                            "cudaMemcpyHostToDevice is host memory"));
  EXPECT_THAT(ANALYZE(cudaMemcpy(buffer, host, 16, to_host)), HasSubstr("is device memory"));
  EXPECT_THAT(ANALYZE(cudaMemcpy(buffer + 1, host, 16, to_device)),
              HasSubstr("16 bytes at offset 4 exceed"));
  EXPECT_THAT(analyze(
                  [&] {
                    cudaMalloc(&buffer, 32);
                    cudaMemcpy(buffer, host, 8, to_device);
                    increment<<<1, 8>>>(buffer);
                    cudaFree(buffer);
                  },
                  {.detects_uninitialized_reads = true}),
              ContainsRegex("uninitialized read: thread .2,0,0.* only its first 8 bytes"));
}

TEST_F(stream_races, include_a_host_read_before_synchronization) {
  int* values = nullptr;
  cudaMallocManaged(&values, 16);
  int sum = 0;
  EXPECT_THAT(
      ANALYZE(increment<<<1, 3>>>(values); sum += values[2]),
      ContainsRegex(
          "missing synchronization on element 2 .* write by a kernel at .* read by the host at"));
  EXPECT_EQ(ANALYZE(increment<<<1, 3>>>(values); sum += values[3]), "");
  EXPECT_EQ(ANALYZE(increment<<<1, 3>>>(values); cudaStreamSynchronize(nullptr); sum += values[2]),
            "");
  cudaFree(values);

  const int* buffer = upload(make_sequence(4));
  cudaMallocHost(&values, 16);
  EXPECT_THAT(ANALYZE(cudaMemcpyAsync(values, buffer, 16, to_host); sum += values[0]),
              HasSubstr("write by the copy"));
  EXPECT_EQ(cudaFreeHost(values), cudaSuccess);
}

TEST_F(stream_races, follow_events_and_the_default_stream) {
  cudaStream_t first = nullptr, second = nullptr, non_blocking = nullptr;
  cudaEvent_t event = nullptr;
  cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&event);
  cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking);
  int* values = allocate(8);
  int host[4] = {};
  const auto launch = [&](cudaStream_t stream, int offset = 0) {
    increment<<<1, 4, 0, stream>>>(values + offset);
  };
  const auto is_reported = HasSubstr("missing synchronization");

  EXPECT_EQ(
      ANALYZE(launch(first); launch(second, 4); launch(first); launch(nullptr); launch(second)),
      "");
  EXPECT_THAT(ANALYZE(launch(first); launch(second, 3)), is_reported);
  EXPECT_THAT(ANALYZE(launch(nullptr); launch(non_blocking)), is_reported);
  EXPECT_EQ(ANALYZE(launch(first); cudaEventRecord(event, first);
                    cudaStreamWaitEvent(second, event); launch(second)),
            "");
  EXPECT_THAT(ANALYZE(cudaEventRecord(event, first); launch(first);
                      cudaStreamWaitEvent(second, event); launch(second)),
              is_reported);
  EXPECT_THAT(ANALYZE(launch(first); cudaMemcpyAsync(host, values, 16, to_host, second)),
              is_reported);
  EXPECT_THAT(ANALYZE(cudaMemsetAsync(values, 0, 16, second); launch(first)), is_reported);
  EXPECT_EQ(ANALYZE(launch(first); cudaMemcpy(host, values, 16, to_host); launch(non_blocking)),
            "");
  // Waiting for another stream keeps both a pending kernel and an idle stream's dependency on it.
  EXPECT_THAT(ANALYZE(launch(first); cudaStreamSynchronize(non_blocking); launch(second)),
              is_reported);
  EXPECT_EQ(
      ANALYZE(launch(first); cudaEventRecord(event, first); cudaStreamWaitEvent(second, event);
              cudaStreamSynchronize(non_blocking); launch(second)),
      "");
  cudaEventDestroy(event);
  for (cudaStream_t stream : {first, second, non_blocking}) cudaStreamDestroy(stream);
}

__global__ void index_by_shared_offset(int* out) {
  __shared__ int offset;
  if (threadIdx.x == 0) offset = 0;
  __syncthreads();
  out[static_cast<volatile int&>(offset)] = 1;
  offset = 8;
}

TEST_F(memory_errors, name_an_earlier_data_race) {
  EXPECT_THAT(ANALYZE(index_by_shared_offset<<<1, 2>>>(allocate(8))),
              ContainsRegex("out-of-bounds write.* It follows a data race on __shared__ offset"));
}

}  // namespace
