problem: double_in_place
sizes: {n: 4099}
variants:
  - {name: double_one_each, source: elementwise.cu, kernel: double_one_each, args: [data, n]}  # mutate
  - {name: double_in_strides, source: elementwise.cu, kernel: double_in_strides, args: [data, n], launch: {grid: 7}}  # mutate
