image: registry.example.com/shop/checkout
tag: 1.8.2
replicas: 2
host: checkout.example.com
steps:
  - setWeight: 50
  - pause: {duration: 1m}
