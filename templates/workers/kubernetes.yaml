# Workers, each with a Docker engine of its own. Push the worker's image and name it below, and first:
#   kubectl create secret generic paranoia --from-literal=QUEUE=rediss://HOST:6380 \
#     --from-literal=REDIS_PASSWORD=… --from-literal=PARANOIA_QUEUE_SECRET=… \
#     --from-literal=ANTHROPIC_API_KEY=…
# When the workers refuse settings that you trust, give them the ids that they print:
#   kubectl set env deployment/paranoia-worker --containers worker TRUST=ID,ID
apiVersion: apps/v1
kind: Deployment
metadata:
  name: paranoia-worker
spec:
  replicas: 3
  selector:
    matchLabels: { app: paranoia-worker }
  template:
    metadata:
      labels: { app: paranoia-worker }
    spec:
      automountServiceAccountToken: false
      # A sidecar (Kubernetes 1.29 or later) starts before the worker, and stops after it.
      initContainers:
        - name: engine
          image: docker:28-dind
          restartPolicy: Always
          args: [dockerd, --host=unix:///engine/docker.sock]
          securityContext: { privileged: true }
          startupProbe:
            exec: { command: [docker, --host=unix:///engine/docker.sock, info] }
            periodSeconds: 2
            failureThreshold: 60
          # Two episodes at the default limits.
          resources:
            requests: { cpu: '6', memory: 7Gi }
          volumeMounts:
            - { name: socket, mountPath: /engine }
            - { name: images, mountPath: /var/lib/docker }
      containers:
        - name: worker
          image: paranoia-worker
          args: [--queue, $(QUEUE), --sandbox, docker, --jobs, '2', --trust=$(TRUST)]
          env:
            - { name: DOCKER_HOST, value: 'unix:///engine/docker.sock' }
            - { name: TRUST, value: '' }
          envFrom:
            - secretRef: { name: paranoia }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          volumeMounts:
            - { name: socket, mountPath: /engine }
            - { name: cache, mountPath: /cache }
      volumes:
        - { name: socket, emptyDir: {} }
        - { name: images, emptyDir: {} }
        - { name: cache, emptyDir: {} }
