# How long does klab say that a kernel of known length takes?
problem: squares
variants:
  - {source: spin.cu, kernel: spin, args: [1000 * us, out]}
sizes: {n: 1}
params: {us: [2, 10, 100]}
launch: {block: 1}
