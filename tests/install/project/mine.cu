#include <vector_add/problem.hpp>

#include "bare.cu"

KLAB_VARIANT(vector_add, mine)(vector_add& p, klab::launch& launch) {
  launch.over(p.n, add, p.a, p.b, p.c, p.n);
}
