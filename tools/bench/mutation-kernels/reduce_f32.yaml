problem: reduce_f32
sizes: {n: 4099}
variants:
  - {name: tree, source: reduce.cu, kernel: tree<float>, args: [in, out, n], zero: [out]}  # mutate
  - {name: shuffle, source: reduce.cu, kernel: shuffle<float>, args: [in, out, n], zero: [out], launch: {grid: 7}}
  - {name: atomic_each, source: reduce.cu, kernel: atomic_each<float>, args: [in, out, n], zero: [out]}
  - {name: shared_atomics, source: reduce.cu, kernel: shared_atomics<float>, args: [in, out, n], zero: [out]}
  - {name: forwards, source: reduce.cu, kernel: forwards<float>, args: [in, out, n], launch: {block: 1, grid: 1}}
  - {name: in_double, source: reduce.cu, kernel: forwards<double>, args: [in, out, n], launch: {block: 1, grid: 1}}
  - {name: backwards, source: reduce.cu, kernel: backwards, args: [in, out, n], launch: {block: 1, grid: 1}}
  - {name: compensated, source: reduce.cu, kernel: compensated, args: [in, out, n], launch: {block: 1, grid: 1}}
  - name: two_passes
    source: reduce.cu
    scratch: {partial: {type: float, count: 20}}
    launches:
      - {kernel: neighbours<float>, args: [in, partial, n], launch: {grid: 20}}
      - {kernel: neighbours<float>, args: [partial, out, 20], launch: {grid: 1}}
  - library
