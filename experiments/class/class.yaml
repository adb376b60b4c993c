# Whose vector addition is right, and whose is fastest?
# Each file in submissions/ is a row. Some are broken on purpose, so this run exits with 1.
problem: vector_add
variants:
  - source: submissions/*.cu
    kernel: add
    args: [a, b, c, n]
sizes: {n: 2^24 + 3}  # no multiple of the block, so a missing bounds check shows
timeout: 2
cpu:
  sizes: {n: 2^14 + 3}
