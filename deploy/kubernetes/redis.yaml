# It needs no disk: after it restarts, the nodes write all that they have again. Rooms pause while
# it is away, so use a managed one where that matters.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sinew-redis
spec:
  replicas: 1
  strategy: {type: Recreate} # Two at once would each grant leases.
  selector:
    matchLabels:
      app.kubernetes.io/name: sinew-redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sinew-redis
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4
          command: [sh, -c, 'exec redis-server --save "" --requirepass "$REDISCLI_AUTH"']
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: sinew, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 1
          livenessProbe:
            exec:
              command: [redis-cli, ping]
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: sinew-redis
spec:
  selector:
    app.kubernetes.io/name: sinew-redis
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
# It holds every member's resume key.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sinew-redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sinew-redis
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: sinewd
