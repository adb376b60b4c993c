#pragma once

#include "device/device_factory.hpp"

namespace klab {

/// The descriptors of a worker's channel, and of its call_state.
inline constexpr int supervisor_descriptor = 3, call_state_descriptor = 4;

/// Opens the device and runs jobs until the supervisor closes the channel.
[[noreturn]] void run_worker(device_kind requested_kind, bool for_tools);

}  // namespace klab
