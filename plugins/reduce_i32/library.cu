#include "problem.hpp"

#define REDUCTION reduce_i32
#include <reduce/library.cuh>
