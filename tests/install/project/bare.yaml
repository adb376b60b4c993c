problem: vector_add
variants:
  - {source: bare.cu, kernel: add, args: [a, b, c, n]}
sizes: {n: 1000}
