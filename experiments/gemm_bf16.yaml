# What does it take to keep the tensor cores busy?
problem: gemm_bf16
sizes: {m: 4096, n: m, k: m}
baseline: library
cpu:
  sizes: {m: 128, n: m, k: m}
