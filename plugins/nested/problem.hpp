// A block of n threads is followed by one of half as many, and so on down to one thread.
// generations[i] counts the blocks that had a thread i.
#pragma once

#include <klab/plugin.hpp>

struct nested : klab::problem {
  klab::size n{*this, "n"};
  klab::output<int> generations{*this, "generations", n};

  nested() { decline_if(n > 1024, "a block has at most 1024 threads"); }

  void reference() {
    for (int i = 0; i < n; ++i) {
      generations[i] = 0;
      for (std::int64_t threads = n; threads > i; threads /= 2) ++generations[i];
    }
  }
};
