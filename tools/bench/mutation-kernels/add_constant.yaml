problem: add_constant
sizes: {channels: 17, height: 70, width: 31}
variants:
  - {name: ten_by_rows, source: elementwise.cu, kernel: ten_by_rows, args: [x, y, height, width], launch: {block: 32, grid: {x: height, y: channels}}}  # mutate
  - {name: ten_in_two_steps, source: elementwise.cu, kernel: ten_in_two_steps, args: [x, y, channels * height * width]}
