apiVersion: apps/v1
kind: Deployment
metadata:
  name: fedplan
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: fedplan
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: fedplan, key: redis-password}
            - {name: FEDPLAN_STATS_STORE, value: "redis://:$(REDIS_PASSWORD)@fedplan-redis:6379"}
