# The whole cluster on one machine. Run deploy/make-secrets.sh once, and then:
#   docker compose --file deploy/compose.yaml up --build --detach
name: trapline

x-trapline: &trapline
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    TRAPLINE_KAFKA: kafka:9092
    TRAPLINE_DATABASE: postgres://trapline:${POSTGRES_PASSWORD:?run deploy/make-secrets.sh}@postgres/trapline
    TRAPLINE_INGEST_TOKEN: ${TRAPLINE_INGEST_TOKEN:?run deploy/make-secrets.sh}
    TRAPLINE_READ_TOKEN: ${TRAPLINE_READ_TOKEN:?run deploy/make-secrets.sh}
    TRAPLINE_ADMIN_TOKEN: ${TRAPLINE_ADMIN_TOKEN:?run deploy/make-secrets.sh}
  volumes:
    - ./compose/trapline.yaml:/etc/trapline/trapline.yaml:ro
  depends_on:
    kafka: { condition: service_healthy }
    postgres: { condition: service_healthy }

services:
  gateway:
    <<: *trapline
    command: [serve, --role=gateway, --host=0.0.0.0, --config=/etc/trapline/trapline.yaml]
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318"]

  worker:
    <<: *trapline
    command: [serve, --role=worker, --host=0.0.0.0, --config=/etc/trapline/trapline.yaml]
    deploy: { replicas: 2 }

  kafka:
    image: apache/kafka:4.3.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With one broker there is no other copy, so each write goes to the disk before it is acknowledged.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, bash, -c, ": > /dev/tcp/127.0.0.1/9092"]
      interval: 5s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: trapline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-secrets.sh}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=trapline]
      interval: 5s
      start_period: 60s

  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    restart: unless-stopped
    command: [--config=/etc/otel-collector.yaml]
    environment:
      COLLECTOR_HOST: 0.0.0.0
      COLLECTOR_KAFKA: kafka:9092
    volumes: ["../collectors/otel-collector.yaml:/etc/otel-collector.yaml:ro"]
    ports: ["127.0.0.1:14317:14317", "127.0.0.1:14318:14318"]
    # The gateway creates the Collector's topics.
    depends_on:
      gateway: { condition: service_healthy }

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [read_token]
    volumes:
      - ./compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../dashboards/prometheus/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/make-secrets.sh}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./compose/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/trapline.yaml:ro
      - ./compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/trapline.yaml:ro
      - ../dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

secrets:
  read_token: { environment: TRAPLINE_READ_TOKEN }

volumes: { kafka: {}, postgres: {}, prometheus: {}, grafana: {} }
