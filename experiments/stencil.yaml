# Where should a stencil keep its weights: in constant memory, or behind the read-only cache?
problem: stencil
sizes: {n: [2^16, 2^26]}
baseline: read_only
cpu:
  sizes: {n: 2^16}
