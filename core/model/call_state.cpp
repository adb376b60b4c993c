#include "model/call_state.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace klab {

call_state::call_state(unique_fd file) : file_(std::move(file)) {
  void* mapping =
      ::ftruncate(file_.get(), sizeof *value_) == 0
          ? ::mmap(nullptr, sizeof *value_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)
          : MAP_FAILED;
  if (mapping == MAP_FAILED) throw_system_error("map the worker's call state");
  value_ = static_cast<std::atomic<std::int64_t>*>(mapping);
}

call_state::~call_state() { ::munmap(value_, sizeof *value_); }

void call_state::set_calling(bool is_calling) {
  *value_ = 2 * clock::now().time_since_epoch().count() + (is_calling ? 1 : 0);
}

call_state::transition call_state::get_last_transition() const {
  const std::int64_t value = *value_;
  return {value % 2 != 0, clock::time_point(clock::duration(value / 2))};
}

}  // namespace klab
