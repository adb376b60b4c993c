# What do atomics cost, and does the data matter?
problem: histogram
variants:
  - naive
  - {name: shared, launch: {grid: occupancy}}
  - best
  - library
sizes: {n: 2^26}
inputs: {in: [uniform, skewed]}
baseline: naive
cpu:
  sizes: {n: 2^16}
