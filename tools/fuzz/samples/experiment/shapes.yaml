# Which tile shape suits a transpose?
problem: flip
sizes:
  - {rows: [33, 1_024], cols: rows}
  - rows: 8
    cols: {from: 8, to: 24, step: 8}
params:
  tile: [8, 16]
launch: &common
  block: [32x8, {x: tile, y: [1, tile / 4]}]
  shared_bytes: block.x * 4
variants:
  - by_row
  - name: by_row
    expect: wrong
    launch:
      <<: *common
      grid: {x: "ceil_div(cols, block.x)", y: 1}
inputs:
  in: [index, "uniform(0, 10)", "normal(0, 1)", constant(3)]
where:
  - block.x * block.y <= 256 && !(tile % 3 == 0)
  - min(rows, cols) >= tile || rows < 9
