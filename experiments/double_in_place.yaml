# Which block does the occupancy calculator choose, and which grid follows from it?
problem: double_in_place
sizes: {n: 200}
launch:
  block: [64, auto]
