# Is a nested launch a good way to take the next step of a reduction?
problem: reduce_i32
variants: [interleaved, child_per_block, child_per_level]
sizes: {n: [2^14, 2^18]}
launch: {block: 512}
baseline: interleaved
cpu:
  sizes: {n: 2^14}
