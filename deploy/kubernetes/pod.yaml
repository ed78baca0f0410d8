# What gateways and workers have in common. Kustomize merges it into both.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: each
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "4318"
    spec:
      automountServiceAccountToken: false
      # Links would put variables named TRAPLINE_* in the environment.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: trapline
          image: trapline
          envFrom:
            - secretRef: { name: trapline }
          ports:
            - { name: http, containerPort: 4318 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/trapline, readOnly: true }
            - { name: scratch, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: trapline } }
        - { name: scratch, emptyDir: {} }
