# Which block and which thread does each element get, in one dimension and in two?
problem: thread_index
variants:
  - {name: line, launch: {block: 8}}
  - {name: tiles, launch: {block: 4x2}}
sizes: {rows: 3, cols: 10}
print: [block_of, thread_of, index]
