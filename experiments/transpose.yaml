# How close can a transpose come to the speed of a copy?
problem: transpose
sizes: {rows: 8192, cols: rows}
launch: {block: 16x16}
baseline: naive
cpu:
  sizes: {rows: 300, cols: rows}
