// twin_a and twin_b use the same names for different code.
#define TWIN twin_a
#define TWIN_VALUE 1
#include "twin.cuh"
