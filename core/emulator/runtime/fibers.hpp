#pragma once

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "emulator/runtime/control.hpp"
#include "klab_cpu/engine.h"

// Present when AddressSanitizer is loaded, whether or not this library was built with it.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake, const void** bottom, size_t* size);
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* address, size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace klab::emulator {

inline bool is_asan_loaded() { return __sanitizer_start_switch_fiber != nullptr; }

/// Address space that costs memory only where it is touched, between two guard pages.
class guarded_mapping {
 public:
  explicit guarded_mapping(std::size_t bytes);
  guarded_mapping(const guarded_mapping&) = delete;
  guarded_mapping& operator=(const guarded_mapping&) = delete;
  ~guarded_mapping();

  char* begin() const { return begin_; }
  char* end() const { return begin_ + bytes_; }

 private:
  std::size_t bytes_;
  char* begin_;
};

struct fiber {
  fiber_context context = nullptr;
  const void* stack = nullptr;
  std::size_t stack_bytes = 0;
  void* fake_stack = nullptr;  ///< AddressSanitizer's

  void prefetch() const {
    __builtin_prefetch(context);
    __builtin_prefetch(reinterpret_cast<const char*>(context) + 64);
  }
};

/// A core's fibers. They use Boost.Context's bare switch, because its `fiber` class costs a
/// mispredicted return on each switch and cannot tell AddressSanitizer of one at run time.
class fiber_pool {
 public:
  using transfer = boost::context::detail::transfer_t;

  fiber_pool();

  /// The host thread's own stack.
  fiber& get_main_fiber() { return main_fiber_; }
  fiber& get_current_fiber() { return *current_; }

  /// A fiber that will run `entry`, which must call `on_fiber_entered` and never return.
  fiber& create_fiber(void (*entry)(transfer));
  void on_fiber_entered(transfer from);

  /// Releases all fibers; `aborted` if some are suspended inside a kernel.
  void clear(bool aborted);

  /// Tail-call this, and pass the result to `finish_switch`.
  fiber_context switch_to(fiber& next) {
    if (&next == current_ || is_asan_loaded()) [[unlikely]]
      return switch_slow_path(next);
    fiber* previous = current_;
    current_ = &next;
    running.context_slot = &previous->context;
    return jump(next.context, previous);
  }

  bool is_stack_address(const void* address) const {
    return address >= stacks_.begin() && address < stacks_.end();
  }

 private:
  fiber_context switch_slow_path(fiber& next);

  // jump_fcontext, typed to return only its first register: GCC makes no tail call for a struct.
  static fiber_context (*const jump)(void*, void*);

  guarded_mapping stacks_;
  std::array<fiber, limits::threads_per_block> fibers_;
  std::size_t fiber_count_ = 0;
  fiber main_fiber_;
  fiber* current_ = &main_fiber_;
  fiber_context discarded_context_ = nullptr;
};

}  // namespace klab::emulator
