# Two replicas that share /stats. It needs the key redis-password in the Secret named fedplan.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, redis.yaml]
patches:
  - path: use-redis.yaml
