// The kernels are in ../reduce/, written once for ints and floats.
#include "problem.hpp"

KLAB_PROBLEM(reduce_i32);

#define REDUCTION reduce_i32
#include <reduce/ladder.cuh>
// Variants are listed in the order in which they are included.
#include <reduce/best.cuh>
