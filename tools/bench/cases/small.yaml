# What does a small case cost?
problem: vector_add
variants: [naive]
sizes:
  n: {from: 1000, to: 250000, step: 1000}
launch:
  block: [64, 128, 256, 512]
