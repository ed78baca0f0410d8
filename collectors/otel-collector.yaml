# An OpenTelemetry Collector that takes agents' OTLP and writes it to the Kafka topics that
# `trapline serve --kafka` reads. It needs the Kafka exporter, which the contrib distribution has.
#
# These topics hold telemetry as it was sent, before any redaction. To keep secrets and dropped text out
# of Kafka, send OTLP to a Trapline gateway instead.

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:${env:COLLECTOR_GRPC_PORT:-14317}
        max_recv_msg_size_mib: 16
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:${env:COLLECTOR_HTTP_PORT:-14318}

# There is no batch processor and no queue: an agent's request is answered once Kafka has it, so nothing
# that was acknowledged lives only in the Collector's memory.
exporters:
  kafka:
    brokers: ["${env:COLLECTOR_KAFKA:-127.0.0.1:9092}"]
    traces:
      topic: otlp_spans
    logs:
      topic: otlp_logs
    sending_queue:
      enabled: false
    retry_on_failure:
      initial_interval: 200ms
      max_interval: 1s
      max_elapsed_time: 5s
    producer:
      required_acks: -1
      compression: snappy
      linger: 0s
      # Trapline creates these topics to take records of this size.
      max_message_bytes: 8000000

service:
  telemetry:
    metrics:
      level: none
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [kafka]
    logs:
      receivers: [otlp]
      exporters: [kafka]
