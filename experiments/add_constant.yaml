# Why write a grid-stride loop?
problem: add_constant
variants:
  - {name: naive, launch: {block: 1024}}
  # Eight threads for 24 elements: the loop still covers them, and the plain kernel does not.
  - {name: grid_stride, launch: {block: 8, grid: 1}}
  - {name: naive, launch: {block: 8, grid: 1}, expect: wrong}
sizes: {channels: 2, height: 3, width: 4}
inputs: {x: index}
print: [x, y]
