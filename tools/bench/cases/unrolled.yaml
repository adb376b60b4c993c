# How long do 64 compile-time combinations take?
problem: vector_add
variants:
  - source: unrolled.cu
    kernel: add<threads, each>
    args: [a, b, c, n]
    launch: {block: threads, grid: "ceil_div(n, threads * each)"}
sizes: {n: 100000}
params:
  threads: {from: 32, to: 256, step: 32}
  each: {from: 1, to: 8, step: 1}
