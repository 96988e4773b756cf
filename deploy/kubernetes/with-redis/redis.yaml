apiVersion: v1
kind: Service
metadata:
  name: fedplan-redis
spec:
  selector: {app.kubernetes.io/name: fedplan-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: fedplan-redis
spec:
  serviceName: fedplan-redis
  selector:
    matchLabels: {app.kubernetes.io/name: fedplan-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: fedplan-redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2-alpine
          # Each write reaches the disk before it is acknowledged, so a crash loses no report.
          # maxmemory holds all 1,001 runs at their largest: see "Size" in docs/redis.md.
          args: [redis-server, --dir, /data, --appendonly, "yes", --appendfsync, always, --save, "",
                 --maxmemory, 8gb, --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: fedplan, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 12Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 24Gi}
