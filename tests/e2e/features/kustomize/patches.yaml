# Each case is a `patch` with an optional `target` and `options`. A `patch` that is no string is
# written out as JSON. `fails` says that both tools must refuse it.
- patch: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: "no"}}, spec: {replicas: 3, paused: true}}
- patch: |
    apiVersion: v1
    kind: Service
    metadata: {name: web, namespace: default, labels: {tier: null}}
    spec: {ports: [{port: 80, targetPort: 8080}]}
    ---
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: web-report, namespace: jobs, annotations: null}
    spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: app, image: "report:2"}]}}}}}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: reader}
    $patch: delete
- patch: {apiVersion: example.test/v1, kind: Widget, metadata: {name: w, finalizers: [b]}, spec: {parts: [{name: nut, count: null}]}}
- patch: {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort}}]}
- target: &web {kind: Deployment}
  patch:
    kind: Any
    metadata: {name: any, namespace: elsewhere, finalizers: [c]}
    spec:
      strategy: {$patch: replace, type: Recreate}
      template:
        spec:
          tolerations: [{key: b}]
          securityContext: {runAsUser: 1, runAsGroup: null, seLinuxOptions: {$patch: delete}}
          containers:
          - {name: new, image: "new:1", resources: {}, env: [{name: X, value: ""}]}
          - name: app
            args: [--three]
            env: [{name: C, value: "0755"}, {name: A, value: null}, {name: B, $patch: delete}]
            volumeMounts: [{name: other, mountPath: /etc/app}]
- target: *web
  patch: {kind: Any, metadata: {name: any}, spec: {template: {spec: {containers: [{name: logs, tty: true}, {name: app, tty: false}]}}}}
- target: *web
  patch: {kind: Any, metadata: {name: any}, spec: {template: {spec: {containers: [{$patch: replace}, {name: only}], volumes: [{$patch: delete}]}}}}
- target: *web
  patch: {kind: Any, metadata: {name: any}, spec: {selector: {$patch: delete}, template: {spec: {containers: [], volumes: [{name: config, $patch: delete}, {name: both, $patch: delete}, {name: absent, $patch: delete}]}}}}
- target: *web
  patch: {kind: Any, metadata: {name: any}, spec: {template: {spec: {containers: [{name: app, ports: [{containerPort: 53, protocol: UDP, name: dns}], env: null}], volumes: [{name: config, configMap: null, emptyDir: {}}]}}}}
- target: *web
  patch: |
    kind: Any
    metadata: {name: any}
    spec: {template: {spec: {containers: [{name: app, env: [{name: A, value: 2}]}]}}}
- target: {kind: Service}
  options: {allowNameChange: true}
  patch: {apiVersion: v1, kind: Service, metadata: {name: renamed}, spec: {ports: [{port: 8080}, {port: 443, $patch: delete}]}}
- target: *web
  options: {allowKindChange: true}
  patch: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: any}}
- target: *web
  options: {allowKindChange: true}
  patch: {apiVersion: other.test/v9, kind: Other, metadata: {name: any}}
- {target: {name: web}, patch: &mark {kind: Any, metadata: {name: any, annotations: {marked: "yes"}}}}
- {target: {name: "web.*|w", version: v1, group: "batch|example.test"}, patch: *mark}
- {target: {namespace: default}, patch: *mark}
- {target: {namespace: "j.bs"}, patch: *mark}
- {target: {labelSelector: "app in (web), !tier"}, patch: *mark}
- {target: {annotationSelector: team!=data}, patch: *mark}
- {target: {kind: Absent}, patch: *mark}
- {target: {name: web}, patch: {kind: Any, metadata: {name: any}, $patch: delete}}
- target: *web
  patch:
  - {op: test, path: /spec/selector, value: {matchLabels: {app: web}}}
  - {op: add, path: /metadata/labels/a.io~1b, value: "on"}
  - {op: add, path: /metadata/annotations/first, value: "1"}
  - {op: replace, path: /spec/replicas, value: 2.5}
  - {op: replace, path: /spec/absent, value: {a: [1, null]}}
  - {op: add, path: /spec/template/spec/containers/0/args/-, value: last}
  - {op: add, path: /spec/template/spec/containers/0/args/1, value: second}
  - {op: add, path: /spec/template/spec/containers/0/args/-2, value: next-to-last}
  - {op: copy, from: /spec/template/spec/containers/1, path: /spec/template/spec/containers/-}
  - {op: move, from: /spec/strategy, path: /spec/template/strategy}
  - {op: move, from: /metadata/finalizers/0, path: /metadata/finalizers/1}
  - {op: remove, path: /spec/template/spec/volumes/-1}
- target: {kind: Widget}
  patch: '[{"op": "remove", "path": "/spec/a~1b~0c"}, {"op": "replace", "path": "/metadata/name", "value": "v"}]'
- target: {kind: CronJob}
  patch: [{op: add, path: /metadata/annotations, value: {only: this}}, {op: remove, path: /metadata/namespace}]
- target: *web
  patch: "{kind: Any, metadata: {name: any, labels: {batch: 7}, annotations: {a: true, b: 1.10}}}"
- {fails: true, patch: {apiVersion: apps/v1, kind: Deployment, metadata: {name: absent}}}
- {fails: true, patch: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: jobs}}}
- {fails: true, patch: [{op: remove, path: /spec}]}
- {fails: true, target: *web, patch: {kind: Any, metadata: {name: any}, spec: {selector: [a]}}}
- {fails: true, target: *web, patch: {kind: Any, metadata: {name: any}, spec: {$patch: other}}}
- {fails: true, target: *web, patch: [{op: test, path: /spec/replicas, value: "1"}]}
- {fails: true, target: *web, patch: [{op: remove, path: /spec/absent}]}
- {fails: true, target: *web, patch: [{op: add, path: /spec/absent/below, value: 1}]}
- {fails: true, target: *web, patch: [{op: replace, path: /metadata/finalizers/2, value: c}]}
