#include "emulator/runtime/fibers.hpp"

#include <sys/mman.h>
#include <cerrno>
#include <system_error>
#include <utility>

namespace klab::emulator {
namespace {

constexpr std::size_t guard_bytes = std::size_t{1} << 20;

// A GPU thread has at most 512 KiB. The odd cache lines spread the stacks' tops over the cache's
// sets. A guard page for each would exceed vm.max_map_count on a large machine.
constexpr std::size_t stack_stride = std::size_t{548} * 1024 + std::size_t{5} * 64;

}  // namespace

guarded_mapping::guarded_mapping(std::size_t bytes) : bytes_(bytes) {
  void* region = mmap(nullptr, bytes + 2 * guard_bytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  begin_ = static_cast<char*>(region) + guard_bytes;
  if (region == MAP_FAILED || mprotect(begin_, bytes, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot map the CPU device's memory");
  }
  madvise(begin_, bytes, MADV_NOHUGEPAGE);
}

guarded_mapping::~guarded_mapping() {
  if (is_asan_loaded()) __asan_unpoison_memory_region(begin_, bytes_);
  munmap(begin_ - guard_bytes, bytes_ + 2 * guard_bytes);
}

fiber_context (*const fiber_pool::jump)(void*, void*) =
    reinterpret_cast<fiber_context (*)(void*, void*)>(
        reinterpret_cast<void (*)()>(boost::context::detail::jump_fcontext));

fiber_pool::fiber_pool() : stacks_(stack_stride * limits::threads_per_block) {}

fiber& fiber_pool::create_fiber(void (*entry)(transfer)) {
  char* stack = stacks_.begin() + fiber_count_ * stack_stride;
  fiber& created = fibers_[fiber_count_++];
  created.stack = stack;
  created.stack_bytes = stack_stride;
  // The last fiber here ended inside the scheduler, whose frames are still poisoned.
  if (is_asan_loaded()) __asan_unpoison_memory_region(stack + stack_stride - 4096, 4096);
  created.context = static_cast<fiber_context>(
      boost::context::detail::make_fcontext(stack + stack_stride, stack_stride, entry));
  return created;
}

void fiber_pool::on_fiber_entered(transfer from) {
  auto& previous = *static_cast<fiber*>(from.data);
  previous.context = static_cast<fiber_context>(from.fctx);
  if (is_asan_loaded()) {
    __sanitizer_finish_switch_fiber(current_->fake_stack, &previous.stack, &previous.stack_bytes);
  }
}

void fiber_pool::clear(bool aborted) {
  if (aborted && is_asan_loaded())
    __asan_unpoison_memory_region(stacks_.begin(), fiber_count_ * stack_stride);
  fiber_count_ = 0;
}

fiber_context fiber_pool::switch_slow_path(fiber& next) {
  if (&next != current_) {
    fiber* previous = std::exchange(current_, &next);
    __sanitizer_start_switch_fiber(&previous->fake_stack, next.stack, next.stack_bytes);
    on_fiber_entered(boost::context::detail::jump_fcontext(next.context, previous));
  }
  running.context_slot = &discarded_context_;
  return nullptr;
}

}  // namespace klab::emulator
