#include "by_tiles.cuh"
#include "by_vector.cuh"
#include "few_steps.cuh"
#include "short_rows.cuh"

// Register tiles fed by asynchronous copies and 16-byte reads, so that nine instructions in ten are
// multiplications. It picks the tile that wastes least on edges and on idle SMs, and does without
// tiles where a side is too short for values to be used again.
KLAB_VARIANT(sgemm, best, klab::own_shape)(sgemm& p, klab::launch& launch) {
  if (p.n == 1 && p.k <= longest_short_row && p.m >= 12 * launch.sms())
    return by_short_rows(p, launch);
  if (p.n == 1) return by_column(p, launch);
  if (p.m == 1) return by_row(p, launch);
  if (has_few_steps(p)) return in_few_steps(p, launch);
  by_tiles(p, launch);
}
