apiVersion: apps/v1
kind: Deployment
metadata:
  name: trapline-worker
spec:
  # Workers past kafka.partitions get no work.
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: trapline, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: trapline, app.kubernetes.io/component: worker }
    spec:
      containers:
        - name: trapline
          args: [serve, --role=worker, --host=0.0.0.0, --config=/etc/trapline/trapline.yaml]
