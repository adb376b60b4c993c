// Kernels that give a wrong answer or touch what is not theirs, each beside a right one.
#include "kernels.cuh"

KLAB_PROBLEM(copy_floats);
KLAB_VARIANT(copy_floats, right)(copy_floats& p, klab::launch& launch) { copy(p, launch); }
KLAB_VARIANT(copy_floats, idle)(copy_floats&, klab::launch&) {}
ELEMENTWISE(copy_floats, skips_last, each_element, if (i < n - 1) out[i] = in[i])
ELEMENTWISE(copy_floats, drops_tail, each_element, if (i < n / 256 * 256) out[i] = in[i])
ELEMENTWISE(copy_floats, one_nan, each_element,
            out[i] = i == 500 ? __int_as_float(0x7FC00000) : in[i])
ELEMENTWISE(copy_floats, wrong_if_negative, each_element, out[i] = fabsf(in[i]))
ELEMENTWISE(copy_floats, one_before, each_element, out[i] = in[i]; if (i == 0) out[-1] = 0)
ELEMENTWISE(copy_floats, one_past, each_element, out[i] = in[i]; if (i == 0) out[n] = 0)
ELEMENTWISE(copy_floats, unbounded, each_thread, out[i] = in[i])
ELEMENTWISE(copy_floats, changes_input, each_element, out[i] = in[i];
            if (i == 7) const_cast<float*>(in)[i] = 5)
ELEMENTWISE(copy_floats, assumes_zero, each_element, out[i] += in[i])
// Would pass if the poison were always NaN.
ELEMENTWISE(copy_floats, assumes_least, each_element, out[i] = fmaxf(out[i], in[i]))

KLAB_VARIANT(copy_floats, declares_zero)(copy_floats& p, klab::launch& launch) {
  const float* in = p.in;
  float* out = launch.zeroed(p.out);
  each_element(launch, p.n, [=] __device__(int64_t i) { out[i] += in[i]; });
}
KLAB_VARIANT(copy_floats, idle_from_tenth)(copy_floats& p, klab::launch& launch) {
  if (call_number(launch) < 10) copy(p, launch);
}
KLAB_VARIANT(copy_floats, wrong_on_tenth)(copy_floats& p, klab::launch& launch) {
  copy(p, launch);
  if (call_number(launch) == 10) cudaMemsetAsync(p.out, 0, 4);
}
KLAB_VARIANT(copy_floats, wrong_while_timed)(copy_floats& p, klab::launch& launch) {
  copy(p, launch);
  if (call_number(launch) > 30) cudaMemsetAsync(p.out, 0, 4);
}
KLAB_VARIANT(copy_floats, overruns_scratch)(copy_floats& p, klab::launch& launch) {
  copy(p, launch);
  int* scratch = launch.scratch<int>(10);
  each_element(launch, 11, [=] __device__(int64_t i) { scratch[i] = 1; });
}

struct tiny_values : copy_floats {
  tiny_values() { out.ulps(4); }
  void reference() {
    for (int64_t i = 0; i < n; ++i) out[i] = 1e-20F * in[i];
  }
};
KLAB_PROBLEM(tiny_values);
ELEMENTWISE(tiny_values, right, each_element, out[i] = in[i] * 1e-10F * 1e-10F)
ELEMENTWISE(tiny_values, zeros, each_element, out[i] = 0)

// Its reference holds NaN and infinity.
struct special_values : copy_floats {
  void reference() {
    for (int64_t i = 0; i < n; ++i) out[i] = i == 0 ? NAN : i == 1 ? INFINITY : in[i];
  }
};
KLAB_PROBLEM(special_values);
ELEMENTWISE(special_values, right, each_element, out[i] = i == 0 ? -NAN : i == 1 ? INFINITY : in[i])
ELEMENTWISE(special_values, skips_the_nan, each_element,
            if (i > 0) out[i] = i == 1 ? INFINITY : in[i])
ELEMENTWISE(special_values, other_infinity, each_element,
            out[i] = i == 0   ? NAN
                     : i == 1 ? -INFINITY
                              : in[i])

// out = out + in, where a fused multiply-add rounds differently and the terms can cancel.
struct update : klab::problem {
  klab::size n{*this, "n"};
  klab::input<float> in{*this, "in", n};
  klab::in_out<float> out{*this, "out", n};

  void reference() {
    for (int64_t i = 0; i < n; ++i) out[i] += 0.7F * in[i];
  }
};
KLAB_PROBLEM(update);
ELEMENTWISE(update, right, each_element, out[i] = fmaf(0.7F, in[i], out[i]))
ELEMENTWISE(update, unbounded, each_thread, out[i] += 0.7F * in[i])
ELEMENTWISE(update, slightly_off, each_element, out[i] += 0.70001F * in[i])

// Bytes, so that 2^31 + 1 elements are cheap.
struct fill_bytes : klab::problem {
  klab::size n{*this, "n"};
  klab::output<unsigned char> out{*this, "out", n};

  void reference() {
    klab::parallel_for(n, [&](int64_t i) { out[i] = 1; });
  }
};
KLAB_PROBLEM(fill_bytes);
__global__ void fill_by_int(int64_t n, unsigned char* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 0 && i < n) out[i] = 1;
}
KLAB_VARIANT(fill_bytes, narrow_index)(fill_bytes& p, klab::launch& launch) {
  launch.over(p.n, fill_by_int, p.n, p.out);
}
__global__ void fill_with_int_count(int n, unsigned char* out) {
  if (thread_id() < n) out[thread_id()] = 1;
}
KLAB_VARIANT(fill_bytes, narrow_count)(fill_bytes& p, klab::launch& launch) {
  launch.over(p.n, fill_with_int_count, p.n, p.out);
}
KLAB_VARIANT(fill_bytes, right)(fill_bytes& p, klab::launch& launch) {
  unsigned char* out = p.out;
  each_element(launch, p.n, [=] __device__(int64_t i) { out[i] = 1; });
}
