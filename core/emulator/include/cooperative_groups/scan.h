#pragma once
#pragma GCC system_header

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define KLAB_OPERATION(name, result)                \
  template <class T>                                \
  struct name {                                     \
    T operator()(T a, T b) const { return result; } \
  };
KLAB_OPERATION(plus, a + b)
KLAB_OPERATION(less, b < a ? b : a)
KLAB_OPERATION(greater, a < b ? b : a)
KLAB_OPERATION(bit_and, (a & b))
KLAB_OPERATION(bit_or, a | b)
KLAB_OPERATION(bit_xor, a ^ b)
#undef KLAB_OPERATION

template <class T, class Operation = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    const T before = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = operation(before, value);
  }
  return value;
}

template <class T, class Operation = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
  const T before = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? T{} : before;
}

}  // namespace cooperative_groups
