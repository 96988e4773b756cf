apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fedplan
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: fedplan}
