# Starlark is a built-in wasm module. For one of your own, write `wasip1: {file: budgets.wasm}`.
apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
metadata:
  name: budgets
  annotations:
    config.kubernetes.io/function: |
      wasip1: {image: starlark}
source: |
  items = ctx.resource_list["items"]
  for app in [item for item in items if item["kind"] == "Deployment"]:
    items.append({
      "apiVersion": "policy/v1",
      "kind": "PodDisruptionBudget",
      "metadata": {key: app["metadata"][key] for key in ["name", "namespace"]},
      "spec": {"maxUnavailable": 1, "selector": app["spec"]["selector"]},
    })
