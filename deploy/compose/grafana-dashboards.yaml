apiVersion: 1
providers:
  - name: Trapline
    folder: Trapline
    type: file
    options:
      path: /etc/grafana/dashboards
