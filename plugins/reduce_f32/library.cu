#include "problem.hpp"

#define REDUCTION reduce_f32
#include <reduce/library.cuh>
