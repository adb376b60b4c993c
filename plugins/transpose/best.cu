#include "few_rows.cuh"
#include "large_tiles.cuh"
#include "whole_tiles.cuh"

/// For an `in` of few columns and many rows.
static void turn_narrow(transpose& p, klab::launch& launch) {
  if (p.cols <= 48) return in_large_tiles<going::across, 128, 16>(p, launch);
  if (p.rows % 8 == 0) return in_large_tiles<going::across, 32, 64>(p, launch);
  if (p.cols <= 96) return in_large_tiles<going::across, 32, 32, 8>(p, launch);
  in_large_tiles<going::across, 32, 64, 8>(p, launch);
}

/// For rows of `out` that do not start on sectors. Slack pays only where they are long.
static void turn_ragged(transpose& p, klab::launch& launch) {
  if (p.rows <= 96 && p.in.count() <= 1 << 24)
    return in_large_tiles<going::down, 32, 64>(p, launch);
  if (p.rows <= 128) return in_large_tiles<going::down, 128, 32>(p, launch);
  in_large_tiles<going::down, 32, 64, 8>(p, launch);
}

// Tiles large enough to keep many loads in flight, with 16-byte accesses where the sides allow. A
// thin matrix gets a thin tile, and a small one enough tiles to fill the device.
KLAB_VARIANT(transpose, best, klab::own_shape)(transpose& p, klab::launch& launch) {
  const auto count = p.in.count();
  if (count >= 1 << 20 && has_whole_tiles(p)) return in_whole_tiles(p, launch);
  if (p.rows <= 8) return in_large_tiles<going::down, 8, 256>(p, launch);
  if (p.cols <= 8) return in_large_tiles<going::down, 256, 8>(p, launch);
  if (p.rows <= 16) return in_large_tiles<going::down, 16, 128>(p, launch);
  if (p.cols > 16 && count <= 3 << 18) return in_large_tiles<going::down, 32, 32>(p, launch);
  if (p.cols < 1024 && p.cols < p.rows) return turn_narrow(p, launch);
  if (p.rows <= 32) return in_large_tiles<going::down, 32, 128>(p, launch);
  if (p.rows <= 48) return in_few_rows<48>(p, launch);
  if (p.rows <= 64) return in_few_rows<64>(p, launch);
  if (p.rows % 8 != 0) return turn_ragged(p, launch);
  if (p.rows < 1024 || count <= 1 << 21) return in_large_tiles<going::down, 32, 64>(p, launch);
  in_large_tiles<going::down, 64, 64>(p, launch);
}
