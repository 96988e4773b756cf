apiVersion: v1
kind: Service
metadata:
  name: fedplan
spec:
  selector: {app.kubernetes.io/name: fedplan}
  ports:
    - {name: http, port: 8080, targetPort: http}
