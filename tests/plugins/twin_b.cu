// twin_a and twin_b use the same names for different code.
#define TWIN twin_b
#define TWIN_VALUE 2
#include "twin.cuh"
