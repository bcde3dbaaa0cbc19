apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sinewd
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sinewd}
  minReplicas: 3
  maxReplicas: 30
  # Running rooms do not move to a new pod, so one is added early.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
  behavior:
    scaleUp:
      policies: [{type: Pods, value: 2, periodSeconds: 120}]
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sinewd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: sinewd
