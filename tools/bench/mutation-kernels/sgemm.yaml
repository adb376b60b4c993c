problem: sgemm
sizes: {m: 17, n: 70, k: 31}
variants:
  - {name: product, source: sgemm.cu, kernel: product, args: [a, b, c, m, n, k]}  # mutate
  - {name: split, source: sgemm.cu, kernel: split, args: [a, b, c, m, n, k], zero: [c], launch: {grid: {x: "ceil_div(n, 16)", y: "ceil_div(m, 16)", z: 3}}}
  - {name: fused, source: sgemm.cu, kernel: dot<fused>, args: [a, b, c, m, n, k]}
  - {name: unfused, source: sgemm.cu, kernel: dot<unfused>, args: [a, b, c, m, n, k]}
  - {name: backwards, source: sgemm.cu, kernel: dot<backwards>, args: [a, b, c, m, n, k]}
  - {name: in_double, source: sgemm.cu, kernel: dot<in_double>, args: [a, b, c, m, n, k]}
  - {name: four_sums, source: sgemm.cu, kernel: dot<four_sums>, args: [a, b, c, m, n, k]}
  - library
