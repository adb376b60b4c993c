# How does the host reach a __device__ variable?
problem: device_symbol
sizes: {n: 1}
inputs: {before: constant(3.25)}
print: [before, after]
