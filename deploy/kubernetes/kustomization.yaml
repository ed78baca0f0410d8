# Gateways and workers, for a Kafka and a PostgreSQL that you already run. They need a Secret named
# "trapline": see docs/cluster.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [gateway.yaml, worker.yaml]
patches:
  - path: pod.yaml
    target: { kind: Deployment }
configMapGenerator:
  - name: trapline
    files: [trapline.yaml]
images:
  # Push deploy/Dockerfile's image to your own registry, and name it here.
  - { name: trapline, newName: registry.example.com/trapline, newTag: 0.1.0 }
