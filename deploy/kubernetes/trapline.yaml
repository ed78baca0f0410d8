# Gateways and workers share this configuration. Add webhooks, rules, kafka.tls and kafka.sasl here.
kafka:
  partitions: 12
