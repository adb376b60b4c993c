#pragma once

#include <map>

#include "emulator/analysis/access_counts.hpp"
#include "emulator/analysis/request_builder.hpp"
#include "emulator/analysis/site_map.hpp"
#include "emulator/runtime/observer.hpp"

namespace klab::emulator {

/// Counts the requests, sectors and wavefronts of each instruction that accesses memory.
class access_counter final : public execution_observer {
 public:
  explicit access_counter(std::uint64_t access_budget) : access_budget_(access_budget) {}

  access_counts get_counts() const;

  void on_launch_begin(const launch_description& launch) override;
  bool has_access_budget() const override { return *access_count_ < access_budget_; }
  void on_blocks_skipped() override { is_sampled_ = true; }
  void on_block_begin() override { ++observed_block_count_; }
  void on_block_end() override { on_barrier(); }
  void on_launch_end() override;
  void on_shared_variable(const variable_description& variable) override;
  bool on_access(const memory_access& access) override;
  void on_barrier() override { on_tile_sync(0, static_cast<unsigned>(pending_.size())); }
  void on_warp_sync(unsigned warp_index, unsigned lanes, bool is_whole_warp) override;
  void on_tile_sync(unsigned first_warp, unsigned end_warp) override;

  void on_shared_guard(address_range) override {}
  void on_fence(bool) override {}
  void on_host_access(const memory_access&) override {}
  bool on_transfer(const transfer&) override { return true; }
  void on_allocate(const std::shared_ptr<allocation>&) override {}
  void on_device_synchronize() override {}
  void on_stream_synchronize(CUstream_st) override {}
  void on_event_record(cudaEvent_t, CUstream_st) override {}
  void on_event_synchronize(cudaEvent_t) override {}
  void on_stream_wait(CUstream_st, cudaEvent_t) override {}

 private:
  /// An instruction's accesses to one memory space.
  struct counted_stream {
    request_builder builder;
    instruction_counts counts;
    call_stack stack;
  };
  /// An instruction, and the region of its last access.
  struct counted_site {
    address_range region;
    counted_stream* stream = nullptr;  ///< null if accesses to `region` are not counted
  };

  void resolve_region(counted_site& site, const memory_access& access, unsigned width);
  bool is_repeated_atomic(const memory_access& access);

  std::uint64_t access_budget_;
  /// By kernel and its launch wrapper, since a launch by name has only the wrapper.
  std::map<std::pair<const void*, std::uintptr_t>, std::uint64_t> access_counts_;
  std::uint64_t* access_count_ = nullptr;
  double block_count_ = 0, observed_block_count_ = 0;
  bool is_sampled_ = false;

  std::vector<address_range> shared_regions_;
  site_map<counted_site> sites_;  ///< reset for each launch
  /// By instruction, whether the memory is shared, and width.
  std::map<std::tuple<const void*, bool, unsigned>, counted_stream> streams_;
  std::array<std::vector<request_builder*>, 32> pending_;  ///< for each warp
  memory_access last_atomic_{};
  unsigned last_atomic_rank_ = 0;
};

}  // namespace klab::emulator
