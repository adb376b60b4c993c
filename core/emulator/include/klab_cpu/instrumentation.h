#pragma once

// What instrumented code tells libklab_emulator beyond its loads and stores. klab-cpu-compile has
// GCC call ThreadSanitizer's hooks at each of those, and the library defines the hooks.

#include <type_traits>

#include "engine.h"
#include "runtime_types.h"

/// For the emulator's own bookkeeping. Such a function is not inlined into instrumented code.
#define KLAB_UNOBSERVED [[gnu::no_sanitize_thread]]
/// For a function whose accesses are reported at the caller's source line.
#define KLAB_TRANSPARENT [[gnu::always_inline]] inline

#if !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
/// klab-cpu-compile instruments a source that defines this, and klab looks for it in a library.
extern "C" [[gnu::used, gnu::visibility("default")]] inline const bool klab_instrumented = true;
#endif

#pragma GCC visibility push(default)
namespace klab::emulator {

/// `running`, read-only. A CUDA thread's coordinates never change, and GCC does not instrument
/// loads of constants.
extern const __thread running_thread this_thread asm("_ZN4klab8emulator7runningE")
    __attribute__((tls_model("initial-exec")));

KLAB_UNOBSERVED [[gnu::visibility("hidden")]] inline void resume_thread(fiber_context from) {
  finish_switch(from);
}

enum class memory_space : unsigned char { device, managed, pinned, shared };

struct variable_description {
  const volatile void* address;
  std::size_t bytes, element_bytes;
  std::size_t column_count;  ///< of a two-dimensional array, otherwise 0
  const char* name;
};

template <class T>
KLAB_UNOBSERVED variable_description describe_variable(T& variable, const char* name) {
  return {__builtin_addressof(variable), sizeof(T), sizeof(std::remove_all_extents_t<T>),
          std::rank_v<T> == 2 ? std::extent_v<T, 1> : 0, name};
}

/// Follows `claim_shared` for the same variable.
void observe_shared_variable(const variable_description& variable);

/// Follows the definition of a `__device__`, `__constant__` or `__managed__` variable.
class symbol_registration {
 public:
  template <class T>
  KLAB_UNOBSERVED symbol_registration(T& variable, const char* name, bool is_managed)
      : symbol_registration(describe_variable(variable, name), is_managed || std::is_const_v<T>
                                                                   ? memory_space::managed
                                                                   : memory_space::device) {}
  ~symbol_registration();

 private:
  symbol_registration(const variable_description& variable, memory_space space);
  const volatile void* address_;
};

/// Does nothing if the variable is registered already.
void register_symbol(const variable_description& variable);

/// The running kernel calls `malloc` or `new`, so a pointer into the host's heap may be valid.
void mark_device_heap_used();

void* observed_memcpy(void* dst, const void* src, std::size_t bytes);
void* observed_memset(void* dst, int value, std::size_t bytes);

struct launch_options {
  cudaStream_t stream;
  std::size_t argument_bytes;  ///< at kernel_call::arguments
};
/// As `run_grid`, for a kernel that was compiled with this header.
int run_kernel(const launch_shape& shape, const kernel_call& call, const launch_options& options);

/// A temporary of a statement that discards the result of the runtime call `name`.
class discarded_result {
 public:
  explicit discarded_result(const char* name);
  ~discarded_result();

 private:
  const char* name_;
};

}  // namespace klab::emulator
#pragma GCC visibility pop
