// The one header that a plugin includes. docs/plugins.md is its manual.
#pragma once

#include "launch.hpp"
#include "streams.hpp"

/// Makes a problem, with its reference and its tolerance, part of this plugin.
#define KLAB_PROBLEM(type)                                                       \
  static const klab::detail::listed<klab_problem> klab_problem_##type {          \
    klab::detail::this_plugin.problems, klab::detail::whole_problem<type>(#type) \
  }

/// Starts a variant: follow it with `(problem& p, klab::launch& launch) { ... }`.
/// A third argument of `klab::own_shape` keeps the experiment's `launch` from multiplying it.
#define KLAB_VARIANT(type, name, ...)                                                       \
  static void klab_run_##type##_##name(type&, klab::launch&);                               \
  static const klab_problem klab_view_##type##_##name = klab::detail::view_of<type>(#type); \
  static const klab::detail::listed<klab_variant> klab_variant_##type##_##name{             \
      klab::detail::this_plugin.variants,                                                   \
      {#name, &klab_view_##type##_##name, klab::detail::takes_shape(__VA_ARGS__),           \
       klab::detail::run_variant<type, klab_run_##type##_##name>, nullptr}};                \
  static void klab_run_##type##_##name

namespace klab {

inline constexpr struct own_shape_t {
} own_shape;

namespace detail {

constexpr bool takes_shape() { return true; }
constexpr bool takes_shape(own_shape_t /*unused*/) { return false; }

inline problem& problem_of(klab_instance* instance) {
  return *reinterpret_cast<problem*>(instance);
}

template <class Problem>
klab_code create(const klab_value* values, int64_t count, klab_instance** made, klab_message* why) {
  return guarded(why, [&] {
    const std::vector<klab_value> given(values, values + count);
    declarations::given = &given;
    auto* typed = new Problem;
    declarations::given = nullptr;
    problem& plain = *typed;
    plain.declared.layout.extent = typed->extent();
    plain.declared.layout.bytes = typed->work().bytes;
    plain.declared.layout.flops = typed->work().flops;
    *made = reinterpret_cast<klab_instance*>(&plain);
  });
}

inline const klab_layout* layout(klab_instance* instance) {
  auto& declared = problem_of(instance).declared;
  declared.layout.size_count = static_cast<int64_t>(declared.sizes.size());
  declared.layout.param_count = static_cast<int64_t>(declared.params.size());
  declared.layout.buffer_count = static_cast<int64_t>(declared.buffers.size());
  declared.layout.sizes = declared.sizes.data();
  declared.layout.params = declared.params.data();
  declared.layout.buffers = declared.buffers.data();
  declared.layout.awkward = declared.awkward.data();
  return &declared.layout;
}

inline klab_code generate(klab_instance* instance, int64_t index, uint64_t seed,
                          klab_message* why) {
  return guarded(why, [&] {
    auto& declared = problem_of(instance).declared;
    auto& slot = *declared.slots[index];
    slot.generate(slot.generator.get(), slot.data, element_count(declared.buffers[index]), seed);
  });
}

inline klab_code compare(klab_instance* instance, int64_t index, const void* got,
                         klab_message* why) {
  return guarded(why, [&] {
    auto& slot = *problem_of(instance).declared.slots[index];
    if (const char* fault = slot.compare(slot.comparer.get(), got, slot.data)) {
      fail(KLAB_WRONG, "%s", fault);
    }
  });
}

/// A problem as a variant needs it: the sizes and buffers, but not the reference.
template <class Problem>
klab_problem view_of(const char* name) {
  return {.name = name,
          .create = create<Problem>,
          .destroy = [](klab_instance* made) { delete static_cast<Problem*>(&problem_of(made)); },
          .layout = layout,
          .bind = [](klab_instance* made, int64_t index,
                     void* data) { problem_of(made).declared.slots[index]->data = data; }};
}

template <class Problem>
klab_problem whole_problem(const char* name) {
  auto whole = view_of<Problem>(name);
  whole.generate = generate;
  whole.compare = compare;
  whole.reference = [](klab_instance* made, klab_message* why) {
    return guarded(why, [&] { static_cast<Problem&>(problem_of(made)).reference(); });
  };
  return whole;
}

template <class Problem, void (*Body)(Problem&, launch&)>
klab_code run_variant(klab_instance* instance, const klab_host* host, klab_message* why) {
  const int made_before = side_streams::ever_made;
  const auto code = guarded(why, [&] {
    auto& plain = problem_of(instance);
    launch requests(*host, plain.declared.kept);
    Body(static_cast<Problem&>(plain), requests);
  });
  // Only this plugin's runtime knows of an error in a <<<>>> launch.
  const auto last = cudaGetLastError();
  if (code != KLAB_OK) return code;
  if (code_of(last) == KLAB_LAUNCH_ERROR) {
    std::snprintf(why->text, sizeof why->text,
                  "a launch or CUDA call failed: %s; a block can have 1024 threads, and 48 KiB of "
                  "shared memory unless it asks for more. launch.with() names the exact limit",
                  cudaGetErrorString(last));
    return KLAB_LAUNCH_ERROR;
  }
  if (last != cudaSuccess) return guarded(why, [&] { check(last, "a launch or CUDA call"); });
  if (side_streams::open == 0 && side_streams::ever_made == made_before) return KLAB_OK;
  return host->use(host->context, 0, KLAB_USE_OWN_STREAM, nullptr, why);
}

}  // namespace detail
}  // namespace klab
