# Which block shape suits a matrix, and does occupancy predict it?
problem: matrix_add
variants: [tiles]
sizes: {rows: 16384, cols: rows}
launch:
  block: {x: [4, 8, 16, 32, 64, 128, 256], y: [1, 2, 4, 8, 16, 32]}
where:
  - block.x * block.y >= 32
  - block.x * block.y <= 1024
cpu:
  sizes: {rows: 256, cols: rows}
