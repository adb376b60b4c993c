// after = before + 2, by way of a variable that lives on the device.
#pragma once

#include <klab/plugin.hpp>

struct device_symbol : klab::problem {
  static constexpr int capacity = 1024;
  klab::size n{*this, "n"};
  klab::input<float> before{*this, "before", n};
  klab::output<float> after{*this, "after", n};

  device_symbol() { decline_if(n > capacity, "the variable holds 1024 values"); }

  void reference() {
    for (int i = 0; i < n; ++i) after[i] = before[i] + 2;
  }
};
