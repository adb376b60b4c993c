// out[i] = the sum of the first `fields` fields of record i. The same records are given twice: one
// after another, and as one array for each field.
#pragma once

#include <klab/plugin.hpp>

struct record {
  static constexpr int width = 8;
  int field[width];
};

struct layout : klab::problem {
  klab::size n{*this, "n"};
  klab::param fields{*this, "fields", 3};
  klab::input<record, int> structs{*this, "structs", n};
  klab::input<int> arrays{*this, "arrays", record::width, n};
  klab::output<int> out{*this, "out", n};

  layout() {
    decline_if(fields < 1 || fields > record::width, "a record has 1 to 8 fields to add");
    arrays.generate([this](std::int64_t i, klab::random&) { return structs[i % n].field[i / n]; });
  }

  void reference() {
    klab::parallel_for(n, [&](std::int64_t i) {
      out[i] = 0;
      for (int f = 0; f < fields; ++f) out[i] += structs[i].field[f];
    });
  }
  klab::work work() const { return {.bytes = (fields + 1) * out.bytes()}; }
};
