tag: 1.9.0
host: checkout.staging.example.com
