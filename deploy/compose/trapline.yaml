# Gateways and workers share this configuration. Add webhooks and rules here.
kafka:
  partitions: 12
