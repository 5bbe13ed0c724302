resources:
  - ../base
namespace: prod
namePrefix: prod-
patches:
  - path: replicas.yaml
transformers:
  - budgets.yaml
validators:
  - schemas.yaml
