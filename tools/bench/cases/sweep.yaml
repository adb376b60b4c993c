# How long do 30 verified cases take, from the command to the CSV?
problem: vector_add
variants: [naive]
sizes:
  n: {from: 2^10, to: 2^26, times: 16}
launch:
  block: {from: 32, to: 1024, times: 2}
