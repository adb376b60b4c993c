# Which tile, cluster and order of tiles suit a product on tensor cores, at each size?
problem: gemm_bf16
variants: [best]
sizes: {m: [1024, 1536, 4096], n: m, k: m}
params:
  tile_rows: [64, 128]
  tile_cols: [96, 128, 160, 192, 256]
  cluster_size: [1, 2]
  group_rows: [1, 4, 8, 16]
search: {max_cases: 30}
cpu:
  sizes: {m: 72, n: m, k: m}
  search: {max_cases: 2}
