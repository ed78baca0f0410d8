apiVersion: apps/v1
kind: Deployment
metadata:
  name: trapline-gateway
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: trapline, app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: trapline, app.kubernetes.io/component: gateway }
    spec:
      containers:
        - name: trapline
          args: [serve, --role=gateway, --host=0.0.0.0, --config=/etc/trapline/trapline.yaml]
          ports:
            - { name: grpc, containerPort: 4317 }
          # It goes on serving until the Service has stopped sending it requests.
          lifecycle:
            preStop: { exec: { command: [sleep, "5"] } }
---
apiVersion: v1
kind: Service
metadata:
  name: trapline
spec:
  selector: { app.kubernetes.io/name: trapline, app.kubernetes.io/component: gateway }
  ports:
    - { name: http, port: 4318, targetPort: http }
    - { name: grpc, port: 4317, targetPort: grpc, appProtocol: kubernetes.io/h2c }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trapline-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: trapline, app.kubernetes.io/component: gateway }
