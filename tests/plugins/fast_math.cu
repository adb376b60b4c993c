// Built with -ffast-math, which must change nothing outside this library.
#include "kernels.cuh"

ELEMENTWISE(copy_floats, fast_nan, each_element, out[i] = in[i];
            if (i == 9) reinterpret_cast<int*>(out)[i] = 0x7FC00000)
