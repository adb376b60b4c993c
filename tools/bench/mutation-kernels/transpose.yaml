problem: transpose
sizes: {rows: 17, cols: 100}
variants:
  - {name: by_rows, source: transpose.cu, kernel: by_rows, args: [in, out, rows, cols], launch: {block: 32x8}}
  - {name: flat, source: transpose.cu, kernel: flat, args: [in, out, rows, cols], launch: {block: 256, grid: "ceil_div(rows * cols, 256)"}}
  - {name: tiled, source: transpose.cu, kernel: tiled, args: [in, out, rows, cols], launch: {block: 32x8, grid: {x: "ceil_div(cols, 32)", y: "ceil_div(rows, 32)"}}}  # mutate
  - library
