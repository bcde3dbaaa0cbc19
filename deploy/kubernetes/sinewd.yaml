apiVersion: apps/v1
kind: Deployment
metadata:
  name: sinewd
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sinewd
  strategy:
    # A new pod needs the old one's ports.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sinewd
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add SINEW_ variables.
      terminationGracePeriodSeconds: 35 # Over the drain and the stop together.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sinewd
          image: sinew
          ports:
            - {name: tcp, containerPort: 7400, hostPort: 7400}
            - {name: websocket, containerPort: 7401, hostPort: 7401}
            - {name: datagrams, containerPort: 7400, hostPort: 7400, protocol: UDP}
            - {name: admin, containerPort: 7402}
          env:
            - name: MACHINE
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
            # An IPv6 address needs the brackets, and sinewd takes an IPv4 address in them too.
            - {name: SINEW_ADVERTISE, value: "tcp://[$(MACHINE)]:7400,ws://[$(MACHINE)]:7401"}
            - name: SINEW_LISTEN
              value: "tcp://0.0.0.0:7400,ws://0.0.0.0:7401,tcp://[::]:7400,ws://[::]:7401,udp://0.0.0.0:7400,udp://[::]:7400"
            - {name: SINEW_REDIS, value: "redis://sinew-redis:6379"}
            - {name: SINEW_REDIS_PASSWORD_FILE, value: /secrets/redis-password}
            - {name: SINEW_SECRET_FILE, value: /secrets/secret}
            - {name: SINEW_ADMIN_LISTEN, value: "http://0.0.0.0:7402,http://[::]:7402"}
            # A browser is redirected from the balancer to a machine, which must allow the page's origin.
            # - {name: SINEW_ALLOW_ORIGIN, value: "https://game.example.com"}
            - {name: SINEW_LOG_FORMAT, value: json}
            - {name: SINEW_DRAIN_SECONDS, value: "5"}
            - {name: SINEW_STOP_SECONDS, value: "25"}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            failureThreshold: 1
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 5
          # sinewd fits its threads and --server-bytes to these.
          resources:
            requests: {cpu: "4", memory: 2Gi}
            limits: {cpu: "4", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: sinew}
---
# The clients' first address.
apiVersion: v1
kind: Service
metadata:
  name: sinew
spec:
  type: LoadBalancer
  selector:
    app.kubernetes.io/name: sinewd
  ports:
    - {name: tcp, port: 7400, targetPort: tcp}
    - {name: websocket, port: 7401, targetPort: websocket}
