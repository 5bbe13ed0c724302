apiVersion: v1
kind: ConfigMap
metadata: {name: conf, namespace: home}
---
apiVersion: v1
kind: Secret
metadata: {name: key, namespace: home}
---
apiVersion: v1
kind: Service
metadata: {name: api, namespace: home}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: crane, namespace: home}
imagePullSecrets: [{name: key}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
parameters: {secretName: key}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {storageClassName: fast, azureFile: {secretName: key}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: home}
spec: {storageClassName: fast, volumeName: disk}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: home}
spec:
  serviceName: api
  volumeClaimTemplates: [{spec: {storageClassName: fast}}]
  template:
    spec:
      serviceAccountName: crane
      priorityClassName: urgent
      imagePullSecrets: [{name: key}, {name: conf}]
      initContainers: [{envFrom: [{configMapRef: {name: conf}}, {secretRef: {name: key}}]}]
      containers:
      - env: [{valueFrom: {configMapKeyRef: {name: conf}}}, {valueFrom: {secretKeyRef: {name: key}}}]
      volumes:
      - {name: conf, configMap: {name: conf}}
      - {secret: {secretName: key}}
      - {persistentVolumeClaim: {claimName: data}}
      - {projected: {sources: [{configMap: {name: conf}}, {secret: {name: key}}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: home}
spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: crane}}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: abroad, namespace: away}
spec: {serviceAccountName: crane, priorityClassName: urgent, volumes: [{configMap: {name: conf}}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler, namespace: home}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: door, namespace: home}
spec:
  tls: [{secretName: key}]
  defaultBackend: {service: {name: api}}
  rules: [{http: {paths: [{backend: {service: {name: api}}}]}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: home}
rules: [{resources: [configmaps, secrets], resourceNames: [conf, key, other]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: home}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects:
- {kind: ServiceAccount, name: crane, namespace: home}
- {kind: ServiceAccount, name: crane, namespace: outside}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.test}
spec: {service: {name: api, namespace: home}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: checker}
webhooks:
- clientConfig: {service: {name: api, namespace: home}}
- clientConfig: {service: {name: api, namespace: outside}}
