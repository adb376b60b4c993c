// Declares copy_floats differently from the plugin that owns it.
#include <klab/plugin.hpp>

struct copy_floats : klab::problem {
  klab::size n{*this, "n"};
  klab::input<double> in{*this, "in", n};
  klab::output<double> out{*this, "out", n};
};

KLAB_VARIANT(copy_floats, doubles)(copy_floats&, klab::launch&) {}
