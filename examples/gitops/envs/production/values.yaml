tag: 1.8.2
replicas: 10
steps:
  - setWeight: 10
  - pause:
      duration: 30m
  - setWeight: 50
  - pause:
      duration: 15m
