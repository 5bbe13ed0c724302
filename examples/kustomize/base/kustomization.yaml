resources:
  - web.yaml
configMapGenerator:
  - name: settings
    literals:
      - LOG_LEVEL=info
