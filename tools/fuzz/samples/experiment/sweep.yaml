# Which block size suits addition?
problem: add
name: blocks
variants: [naive, strided, library]
sizes:
  n: [1000, 2^20, 1e6, 64Ki]
launch:
  block: [128, 256, auto]
  grid: [default, occupancy, "device.sms * 2"]
repetitions: auto
warmup: 2
timeout: 500ms
seed: 7
cache: warm
baseline: library
tolerance: {abs: 1.0e-6, rel: 0.001}
print: [c]
cpu:
  sizes: {n: {from: 1, to: 1<<4, times: 4}}
