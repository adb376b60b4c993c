// The kernels are in ../reduce/, written once for ints and floats.
#include "problem.hpp"

KLAB_PROBLEM(reduce_f32);

#define REDUCTION reduce_f32
#include <reduce/ladder.cuh>
// Variants are listed in the order in which they are included.
#include <reduce/best.cuh>
