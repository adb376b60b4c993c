# What does each thread of a kernel do?
problem: squares
sizes: {n: 8}
launch: {block: 8}
print: [out]
