problem: vector_add
variants: [mine]
sizes: {n: 1000}
