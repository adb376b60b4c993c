#include <common/warp.cuh>

#include "problem.hpp"

KLAB_PROBLEM(precision);
KLAB_PROBLEM(polynomial);

__device__ double double_sine(double x) { return sin(x); }
__device__ float float_sine(float x) { return sinf(x); }
__device__ float hardware_sine(float x) { return __sinf(x); }

template <class Real, Real (*Sine)(Real)>
__global__ void add_sines(std::int64_t n, const float* x, double* y) {
  const auto i = thread_in_grid();
  if (i >= n) return;
  Real angle = x[i];
  Real sum = 0;
  for (int term = 0; term < precision::terms; ++term, angle *= 2) sum += Sine(angle);
  y[i] = sum;
}

// Sixteen digits. Data-centre cards run doubles at half the rate of floats, and most others at a
// 32nd or a 64th.
KLAB_VARIANT(precision, in_double)(precision& p, klab::launch& launch) {
  launch.over(p.n, add_sines<double, double_sine>, p.n, p.x, p.y);
}

// Seven digits at any angle: sinf first reduces the angle with care, then works out a polynomial.
KLAB_VARIANT(precision, in_float)(precision& p, klab::launch& launch) {
  launch.over(p.n, add_sines<float, float_sine>, p.n, p.x, p.y);
}

// __sinf is the special function unit's sine, which --use_fast_math puts in place of every sinf.
// Its error grows with the angle. It wins where angles stay within ±π, or few digits are needed.
KLAB_VARIANT(precision, intrinsic)(precision& p, klab::launch& launch) {
  launch.over(p.n, add_sines<float, hardware_sine>, p.n, p.x, p.y);
}

__device__ double double_step(double sum, double x) { return fma(sum, x, 1.0); }
__device__ float fused_step(float sum, float x) { return fmaf(sum, x, 1); }
__device__ float unfused_step(float sum, float x) { return __fadd_rn(__fmul_rn(sum, x), 1); }

template <class Real, Real (*Step)(Real, Real)>
__global__ void horner(std::int64_t n, const float* x, double* y) {
  const auto i = thread_in_grid();
  if (i >= n) return;
  const Real at = x[i];
  Real sum = 0;
#pragma unroll 64
  for (int term = 0; term < polynomial::terms; ++term) sum = Step(sum, at);
  y[i] = sum;
}

// Two instructions and two roundings a term, as with -fmad=false. Its use is to match, bit for bit,
// a CPU that does not fuse.
KLAB_VARIANT(polynomial, unfused)(polynomial& p, klab::launch& launch) {
  launch.over(p.n, horner<float, unfused_step>, p.n, p.x, p.y);
}

// One instruction and one rounding: both faster and closer. nvcc does this to a * b + c by itself.
KLAB_VARIANT(polynomial, fused)(polynomial& p, klab::launch& launch) {
  launch.over(p.n, horner<float, fused_step>, p.n, p.x, p.y);
}

// The fused step in double, for when seven digits are too few.
KLAB_VARIANT(polynomial, in_double)(polynomial& p, klab::launch& launch) {
  launch.over(p.n, horner<double, double_step>, p.n, p.x, p.y);
}
