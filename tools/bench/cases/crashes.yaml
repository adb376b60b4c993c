# What does it cost to replace a worker?
problem: squares
variants:
  - {source: spin.cu, kernel: spin, args: [0, nullptr]}
sizes:
  n: {from: 1, to: 10, step: 1}
