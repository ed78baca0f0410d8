global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: trapline
    authorization:
      credentials_file: /run/secrets/read_token
    # Compose gives each replica an address under its service's name.
    dns_sd_configs:
      - { names: [gateway, worker], type: A, port: 4318 }
