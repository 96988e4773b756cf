apiVersion: apps/v1
kind: Deployment
metadata:
  name: fedplan
spec:
  replicas: 1 # more would each keep their own /stats: see ../with-redis
  selector:
    matchLabels: {app.kubernetes.io/name: fedplan}
  template:
    metadata:
      labels: {app.kubernetes.io/name: fedplan}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # or the Service would set FEDPLAN_PORT
      terminationGracePeriodSeconds: 30 # above the drain delay plus the grace period
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fedplan
          image: fedplan
          imagePullPolicy: IfNotPresent
          env:
            - {name: FEDPLAN_MEMORY_BUDGET, value: 1Gi}
            - {name: FEDPLAN_THREADS, value: "2"}
            - {name: FEDPLAN_WORKERS, value: "2"}
            - {name: FEDPLAN_DRAIN_DELAY, value: "5"}
            - name: FEDPLAN_TOKEN
              valueFrom:
                secretKeyRef: {name: fedplan, key: token, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          resources:
            # A little over 1.2 times the budget.
            requests: {cpu: 500m, memory: 1280Mi}
            limits: {cpu: "2", memory: 1280Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
