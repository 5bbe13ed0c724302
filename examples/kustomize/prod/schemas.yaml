apiVersion: v1
kind: ConfigMap
metadata:
  name: schemas
  annotations:
    config.kubernetes.io/function: |
      wasip1: {image: kubeconform}
