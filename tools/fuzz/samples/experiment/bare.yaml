# Whose sum is right?
problem: add
plugins: [k.cu]
variants:
  - source: hw/*.cu
    kernel: sum<type, tile>
    args: [c, a, n, 2.0f, nullptr, true]
    defines: {PAD: tile + 1, BLOCK: block.x}
    zero: [c]
    destroys: a
    include: hw
    flags: -O3 -lineinfo
    cpu_flags: [-O1]
  - name: two_pass
    source: k.cu
    scratch:
      partial: {type: float, count: "ceil_div(n, block.x)"}
    launches:
      - {kernel: first, args: [partial, a, n]}
      - {kernel: last, args: [c, partial, grid.x], launch: {grid: 1}}
sizes: {n: 4096}
params: {type: [float, double], tile: 16, offset: 0}
#set sizes.n=[1, 2]
