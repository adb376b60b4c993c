// One problem for each thing that a problem can ask of the SDK, with a right and a wrong variant.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "kernels.cuh"

template <class T, class Scalar = T>
struct mapping : klab::problem {
  klab::size n{*this, "n"};
  klab::input<T, Scalar> in{*this, "in", n};
  klab::output<T, Scalar> out{*this, "out", n};

  template <class Function>
  void map(Function function) {
    for (int64_t i = 0; i < n; ++i) out[i] = function(in[i]);
  }
};

#define PAIR(problem, right_value, wrong_value)                   \
  KLAB_PROBLEM(problem);                                          \
  ELEMENTWISE(problem, right, each_element, out[i] = right_value) \
  ELEMENTWISE(problem, wrong, each_element, out[i] = wrong_value)

struct of_half : mapping<__half> {
  void reference() {
    map([](__half x) { return __float2half(3 * __half2float(x)); });
  }
};
PAIR(of_half, __hadd(in[i], __hadd(in[i], in[i])), __float2half(3.05F * __half2float(in[i])))

struct of_bfloat16 : mapping<__nv_bfloat16> {
  void reference() {
    map([](__nv_bfloat16 x) { return __float2bfloat16(3 * __bfloat162float(x)); });
  }
};
PAIR(of_bfloat16, __float2bfloat16(3.001F * __bfloat162float(in[i])),
     __float2bfloat16(3.3F * __bfloat162float(in[i])))

struct of_double : mapping<double> {
  void reference() {
    map([](double x) { return x / 3; });
  }
};
PAIR(of_double, in[i] * (1.0 / 3), static_cast<float>(in[i]) / 3)

struct of_int64 : mapping<int64_t> {
  void reference() {
    map([](int64_t x) { return x + (int64_t{1} << 60); });
  }
};
PAIR(of_int64, in[i] + (int64_t{1} << 60), in[i] + (int64_t{1} << 60) + (i == 5))

struct of_float2 : mapping<float2, float> {
  void reference() {
    map([](float2 v) { return make_float2(v.y, v.x); });
  }
};
PAIR(of_float2, make_float2(in[i].y, in[i].x), make_float2(in[i].y, in[i].y))

struct particle {
  float mass;
  int id;
};
struct of_struct : mapping<particle> {
  of_struct() {
    in.generate([](int64_t i, klab::random& random) {
      return particle{float(random.uniform(1, 2)), int(i)};
    });
  }
  void reference() {
    map([](particle one) { return particle{2 * one.mass, one.id}; });
  }
};
PAIR(of_struct, (particle{2 * in[i].mass, int(i)}), (particle{2 * in[i].mass, 0}))

struct toleranced : mapping<float> {
  toleranced() {
    in.uniform(1, 2);
    out.tolerance(0, 1e-3);
  }
  void reference() {
    map([](float x) { return x; });
  }
};
PAIR(toleranced, in[i] * 1.0009F, in[i] * 1.0011F)

struct denormals : mapping<float> {
  denormals() { out.exact(); }
  void reference() {
    map([](float x) { return x * 1e-39F; });
  }
};
PAIR(denormals, in[i] * 1e-39F, 0)

struct interior : mapping<int> {
  void reference() {
    map([](int x) { return x; });
    out.only(1, n - 1);
  }
};
PAIR(interior, i == 0 || i == n - 1 ? 5000 : in[i], i == n - 2 ? 5000 : in[i])

struct any_order : mapping<int> {
  any_order() { out.unordered(); }
  void reference() {
    map([](int x) { return x; });
  }
};
PAIR(any_order, in[n - 1 - i], in[i / 2])

struct either_root : mapping<int> {
  either_root() {
    out.compare_with([this](const int* got, const int*) -> const char* {
      for (int64_t i = 0; i < n; ++i) {
        if (got[i] != in[i] && got[i] != -in[i]) return "not a root";
      }
      return nullptr;
    });
  }
  void reference() {}
};
PAIR(either_root, -in[i], in[i] + 1)

struct shifted : mapping<int> {
  klab::param by{*this, "by", 1};

  shifted() {
    decline_if(n > 5000, "too long to shift");
    check_at({7});
    check_at({12});
  }
  void reference() {
    map([&](int x) { return x + int(by); });
  }
};
PAIR(shifted, in[i] + 1, in[i] + 2)
