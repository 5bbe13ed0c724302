# Reading
words are strings, and numbers lose their spelling:
  container: "a: [on, 0755, 1e3, 1.0, 1234567.5, 2001-01-01, !!binary aGk=]"
  has: ['a:["on",493,1000,1,1234567.5,2001-01-01T00:00:00Z",hi"]']
annotations are text, and none is none:
  resources: |
    {apiVersion: v1, kind: A, metadata: {name: a, annotations: {b: 1.10, c: null, d: 2001-01-01}}}
    ---
    {apiVersion: v1, kind: B, metadata: {name: b, annotations: {}}}
  has: ['{b:"1.10",c:"null",d:"2001-01-01"}', 'metadata:{name:"b"}']
a folded block gains a line before an indented one:
  resources: |
    apiVersion: v1
    kind: A
    metadata:
      name: a
      annotations:
        kept: >
          a
           b
    script: >
      a
       b
      c
  has: ['kept:"a\n b\n"', 'script:"a\n\n b\nc\n"']
an open block has no line break:
  resources: "apiVersion: v1\nkind: A\nmetadata: {name: a}\ntext: |\n  a"
  has: ['text:"a"']
lists are opened, anchors are written out, and apiVersion may be missing:
  fields: "namePrefix: p-"
  resources: |
    kind: WidgetList
    items:
    - {kind: Widget, metadata: &m {name: a}, also: {<<: *m, b: 1}}
    ---
    {}
  has: ['{also:{b:1,name:"a"},kind:"Widget",metadata:{name:"p-a"}}']
keys are in any case, and may repeat with one value:
  container: "image: app"
  fields: "kind: Kustomization\nkind: Kustomization\nIMAGES: [{name: app, newtag: v2}]"
  has: ['image:"app:v2"']
a repeated key with another value:
  container: "a: 1"
  fields: "namePrefix: a-\nnamePrefix: b-"
  lossy: "`namePrefix` stands on line 1 too"
so may those of a resource's annotations and of a patch:
  resources: "{apiVersion: v1, kind: A, metadata: {name: a, annotations: {b: c, b: c}}}"
  fields: "patches: [{patch: '{apiVersion: v1, kind: A, kind: A, metadata: {name: a}, d: e}'}]"
  has: ['d:"e"', 'annotations:{b:"c"}']
nothing within brackets is an empty string:
  container: "emptyDir: "
  has: ['emptyDir:""']
local config is left out, but can be named:
  fields: "namePrefix: p-"
  resources: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: m, annotations: {config.kubernetes.io/local-config: "true"}}}
    ---
    {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: [{configMap: {name: m}}]}}
  has: ['{apiVersion:"v1",kind:"Pod"', 'configMap:{name:"p-m"}']
the order can be one's own:
  fields: "sortOptions: {order: legacy, legacySortOptions: {orderFirst: [C], orderLast: [A]}}"
  resources: "kind: List\nitems: [{kind: A, metadata: {name: a}}, {kind: B, metadata: {name: a}}, {kind: C, metadata: {name: a}}]"
  has: ['"C",metadata:{name:"a"}}{kind:"B",metadata:{name:"a"}}{kind:"A"']

# Strategic merge
patched items come first:
  container: "env: [{name: A}, {name: B}, {name: C}]"
  patch: "env: [{name: C}, {name: D}]"
  has: ['env:[{name:"C"},{name:"D"},{name:"A"},{name:"B"}]']
with a protocol only new ports come first:
  container: "ports: [{containerPort: 1, protocol: TCP}, {containerPort: 2, protocol: TCP}]"
  patch: "ports: [{containerPort: 2, protocol: TCP, name: b}, {containerPort: 3}]"
  has: ['ports:[{containerPort:3},{containerPort:1,protocol:"TCP"},{containerPort:2,name:"b"']
a merge drops blank keys and earlier variables:
  container: "blank: , kept: null, env: [{name: A, value: a}, {name: B}, {name: A, value: b}]"
  patch: "z: 1"
  has: ['{env:[{name:"A",value:"b"},{name:"B"}],kept:null,name:"c",z:1}']
a number stays in quotes:
  container: "a: 'x', b: x"
  patch: "a: 1, b: 1"
  has: ['a:"1",b:1']
a list can be replaced by nothing:
  container: "env: [{name: A}]"
  patch: "env: [{$patch: replace}]"
  has: ["env:[]"]
and within a new item, by its items:
  resources: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: other}]}}"
  patch: "env: [{$patch: replace}, {name: A}]"
  has: ['env:[{name:"A"}]']
a new list needs no keys:
  container: "a: 1"
  patch: "env: [{value: a}]"
  has: ['env:[{value:"a"}]']
of two new variables the last counts:
  container: "a: 1"
  patch: "env: [{name: A, value: a}, {name: A, value: b}]"
  has: ['env:[{name:"A",value:"b"}]']
all items may be deleted by another field:
  container: "volumeMounts: [{name: a, mountPath: /a}]"
  patch: "volumeMounts: [{name: a, $patch: delete}]"
  has: ["volumeMounts:[]"]
an ignored port that changes nothing:
  container: "ports: [{containerPort: 1}]"
  patch: "ports: [{containerPort: 1, protocol: TCP}]"
  has: ["ports:[{containerPort:1}]"]
an ignored deletion loses nothing:
  container: "ports: [{containerPort: 1, protocol: TCP}]"
  patch: "ports: [{containerPort: 1, $patch: delete}]"
  has: ['ports:[{containerPort:1,protocol:"TCP"}]']
other directives are data:
  container: "args: [a]"
  patch: "$retainKeys: [name], args: [{$patch: replace}]"
  has: ['$retainKeys:["name"],args:[{$patch:"replace"}]']
deleting one item by another field:
  container: "volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b}]"
  patch: "volumeMounts: [{name: a, $patch: delete}]"
  lossy: "has no `mountPath`"
an empty item in a patch:
  {container: "env: [{name: A}]", patch: "env: [null, {name: B}]", lossy: at this empty item}
an item without a key in the resource:
  {container: "env: [{name: A}, {value: b}]", patch: "z: 1", lossy: has no merge key}
twin ports:
  container: "ports: [{containerPort: 1, name: a}, {containerPort: 1, name: b}]"
  patch: "z: 1"
  lossy: has the same key
a port without a protocol after one with:
  container: "ports: [{containerPort: 1, protocol: UDP}, {containerPort: 1}]"
  patch: "z: 1"
  lossy: lacks a key
a protocol on one side:
  container: "ports: [{containerPort: 1, protocol: TCP}]"
  patch: "ports: [{containerPort: 1, name: a}]"
  lossy: such as `protocol`
an item twice in a patch:
  {container: "env: [{name: A}]", patch: "env: [{name: A, a: 1}, {name: A, b: 1}]", lossy: patch has this item twice}
a patch for an item that is there twice:
  {container: "env: [{name: A}, {name: A}]", patch: "env: [{name: A, a: 1}]", lossy: resource has this item twice}
replacing one item:
  {container: "a: 1", patch: "$patch: replace", lossy: does not work on one item}
replacing a whole resource:
  container: "a: 1"
  fields: "patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: a}, $patch: replace}'}]"
  lossy: does not work on a whole resource
replacing a list that is not there:
  {container: "a: 1", patch: "env: [{$patch: replace}, {name: A}]", lossy: has no such list}
deleting from a list without a key:
  {container: "list: [{name: a}, {name: b}]", patch: "list: [{name: a, $patch: delete}]", lossy: no schema gives}
with a target a null label is a word:
  resources: "{apiVersion: v1, kind: A, metadata: {name: a, labels: {b: c}}}"
  fields: "patches: [{target: {kind: A}, patch: '{kind: A, metadata: {name: x, labels: {b: null}}}'}]"
  has: ['labels:{b:"null"},name:"a"']
only kinds of 1.21 are known:
  fields: "namespace: shop\npatches: [{target: {name: a}, patch: '{kind: A, metadata: {name: a, finalizers: [b]}}'}]"
  resources: |
    {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: a, finalizers: [a]}}
    ---
    {apiVersion: v1, kind: Node, metadata: {name: a, finalizers: [a]}}
  has: ['{finalizers:["b"],name:"a",namespace:"shop"}', '{finalizers:["b",a"],name:"a"}']
a kustomization's schemas replace those that are built in:
  container: "env: [{name: A}]"
  patch: "z: 1"
  fields: "openapi: {path: schemas.json}"
  files:
    schemas.json: '{"definitions": {"W": {"type": "object"}}}'
  has: ['containers:[{name:"c",z:1}]']
but not after a custom kind was read:
  fields: "resources: [w.yaml, base]"
  patch: "z: 1"
  files:
    w.yaml: "{apiVersion: a.test/v1, kind: W, metadata: {name: w}}"
    base/kustomization.yaml: "resources: [a.yaml]\nopenapi: {path: schemas.json}"
    base/a.yaml: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, b: 1}]}}"
    base/schemas.json: '{"definitions": {"W": {"type": "object"}}}'
  has: ['containers:[{b:1,name:"c",z:1}]']

# JSON patches
a pointer's start is passed over, and its values are YAML 1.1:
  container: "a: 1"
  fields: "patches: [{target: {kind: Pod}, patch: \"- {op: add, path: spec/b, value: yes}\\n- {op: add, path: /metadata/annotations/c, value: d}\"}]"
  has: ["b:true", 'annotations:{c:"d"}']
a generated resource has annotations to add to:
  fields: "configMapGenerator: [{name: m}]\npatches: [{target: {name: m}, patch: '- {op: add, path: /metadata/annotations/a, value: b}'}]"
  has: ['annotations:{a:"b"}']
a missing value is a null:
  container: "a: 1"
  fields: "patches: [{target: {kind: Pod}, patch: '- {op: add, path: /b}'}]"
  has: ["b:null"]

# CRDs, whose versions are not always sent
a patch beside a CRD's versions:
  resources: &crd |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: ws.a.test}
    spec: {group: a.test, versions: [{name: v1}]}
  fields: "patches: [{target: {name: ws.a.test}, patch: '[{\"op\": \"move\", \"from\": \"/spec/group\", \"path\": \"/spec/scope\"}]'}]"
  has: ['spec:{scope:"a.test",versions:[{name:"v1"}]}']
a copy of all around a CRD's versions:
  resources: *crd
  fields: "patches: [{target: {name: ws.a.test}, patch: '[{\"op\": \"copy\", \"from\": \"/spec\", \"path\": \"/status\"}]'}]"
  has: ['status:{group:"a.test",versions:[{name:"v1"}]}']
a patch that spells versions otherwise:
  resources: *crd
  fields: "patches: [{target: {name: ws.a.test}, path: p.json}]"
  files: {p.json: '[{"op": "add", "path": "/spec/\u0076ersions/0/served", "value": true}]'}
  has: ['versions:[{name:"v1",served:true}]']
a table that leads into a CRD's versions:
  resources: *crd
  fields: "configurations: [t.yaml]\nnamePrefix: p-"
  files: {t.yaml: "namePrefix: [{path: spec/versions/name}]"}
  has: ['versions:[{name:"v1"}]']
labels within a CRD's versions:
  resources: *crd
  fields: "labels: [{pairs: {a: b}, fields: [{path: spec/versions/labels, create: true}]}]"
  has: ['versions:[{labels:{a:"b"},name:"v1"}]']

# Labels
a label that was added in several places stays one value:
  fields: "resources: [base]\nlabels: [{pairs: {stage: prod}}]"
  files: &labelled
    base/kustomization.yaml: "resources: [a.yaml]\ncommonLabels: {stage: base}"
    base/a.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}"
  has: ['matchLabels:{stage:"prod"}']
also for a patch:
  fields: "resources: [base]\npatches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {stage: prod}}}'}]"
  files: *labelled
  has: ['matchLabels:{stage:"prod"}']
but not after a JSON patch:
  fields: "resources: [base]\npatches: [{target: {name: a}, patch: '[{\"op\": \"add\", \"path\": \"/b\", \"value\": 1}]'}]\nlabels: [{pairs: {stage: prod}}]"
  files: *labelled
  has: ['matchLabels:{stage:"base"}']

# Names
a field of one kind displaces that of all:
  resources: "{kind: A, apiVersion: v1, metadata: {name: a}}\n---\n{kind: B, apiVersion: v1, metadata: {name: b}}"
  fields: "namePrefix: p-\nconfigurations: [t.yaml]"
  files: {t.yaml: "namePrefix: [{kind: A, path: metadata/name}]"}
  has: ['name:"p-a"', 'name:"b"']
but not where the layer has a base:
  fields: "resources: [base]\nnamePrefix: p-\nconfigurations: [t.yaml]"
  files:
    base/kustomization.yaml: "resources: [a.yaml]"
    base/a.yaml: "{apiVersion: v1, kind: B, metadata: {name: a}}"
    t.yaml: "namePrefix: [{kind: A, path: metadata/name}]"
  has: ['name:"p-a"']
a subject's namespace is first taken as one that resources started in:
  fields: "resources: [base, more.yaml]"
  files:
    base/kustomization.yaml: "resources: [a.yaml]\nnamespace: ops\nnamePrefix: p-"
    base/a.yaml: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}"
    more.yaml: |
      {apiVersion: v1, kind: Secret, metadata: {name: s, namespace: ops}}
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: b}
      subjects: [{kind: ServiceAccount, name: a, namespace: ops}]
  has: ['subjects:[{kind:"ServiceAccount",name:"a"']
definitions mark references:
  fields: "crds: [crd.json]\nnamePrefix: p-"
  resources: "{apiVersion: v1, kind: Secret, metadata: {name: s}}\n---\n{apiVersion: a.test/v1, kind: Bee, metadata: {name: b}, spec: {secretRef: {name: s}}}"
  files:
    crd.json: |
      {"a.test/v1.Bee": {"Schema": {"properties": {"apiVersion": {}, "kind": {}, "metadata": {}, "spec": {"$ref": "a.test/v1.Spec"}}}},
       "a.test/v1.Spec": {"Schema": {"properties": {"secretRef":
         {"x-kubernetes-object-ref-api-version": "v1", "x-kubernetes-object-ref-kind": "Secret"}}}}}
  has: ['secretRef:{name:"p-s"}']
variables keep their type, and escapes work:
  fields: "vars: [{name: V, objref: {apiVersion: v1, kind: Service, name: s}, fieldref: {fieldPath: 'spec.ports[0].port'}}]"
  resources: "{apiVersion: v1, kind: Service, metadata: {name: s, labels: {a: '$$(V) $(V) $(W)'}}, spec: {ports: [{port: 80, targetPort: $(V)}]}}"
  has: ['a:"$(V) 80 $(W)"', "targetPort:80"]

# Images
a tag with a variable is passed over, and a suffix doubles:
  resources: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: null, containers: [{image: 'app:$(T)'}, {image: 'app:1'}]}}"
  fields: "images: [{name: app, tagSuffix: -x}]"
  has: ['[{image:"app:$(T)"},{image:"app:1-x-x"}],volumes:[]']
a dot in a name is any character, and the name may be an expression:
  resources: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: a-b}, {image: 'db:1'}, {image: 'c:1:2'}]}}"
  fields: "images: [{name: a.b, newTag: x}, {name: 'd.*', newTag: z}, {name: c, newTag: z}]"
  has: ['[{image:"a-b:x"},{image:"db:z"},{image:"c:1:2"}]']

# Replacements
an item is found by a part of its name, and a dot is any character:
  container: "env: [{name: AB, value: a}]"
  fields: "replacements: [{sourceValue: '1', targets: [{select: {kind: P.d}, fieldPaths: ['spec.containers.0.env.[name=A].value']}]}]"
  has: ['value:"1"']
a new empty field is a null, but not within brackets:
  resources: "apiVersion: v1\nkind: A\nmetadata: {name: a}\nsource: ''\nblock:\n  a: 1\nflow: {}"
  fields: "replacements: [{source: {kind: A, fieldPath: source}, targets: [{select: {kind: A}, fieldPaths: [block.b, flow.b], options: {create: true}}]}]"
  has: ["block:{a:1,b:null}", 'flow:{b:""}']
embedded JSON is written anew:
  resources: "apiVersion: v1\nkind: A\nmetadata: {name: a}\ntext: '{\"b\": 1, \"a\": \"x\"}'"
  fields: "replacements: [{sourceValue: y2, targets: [{select: {kind: A}, fieldPaths: [text.a]}]}]"
  has: ["{'a':'y2','b':1}"]
a mapping for a single value:
  container: "a: 1"
  fields: "replacements: [{source: {kind: Pod, fieldPath: spec}, targets: [{select: {kind: Pod}, fieldPaths: [spec.containers.0.name]}]}]"
  lossy: in silence

# Generators and builtin configs
a replaced generator has the new origin, and a hash only if both want one:
  fields: "resources: [base]\nbuildMetadata: [originAnnotations]\nconfigMapGenerator: [{name: m, behavior: replace, literals: [b=2]}]"
  files:
    base/kustomization.yaml: "configMapGenerator: [{name: m, literals: [a=1], options: {disableNameSuffixHash: true}}]"
  has: ['data:{b:"2"}', "configuredIn: kustomization.yaml", 'name:"m"}']
labels count as two transformers:
  container: "a: 1"
  fields: "labels: [{pairs: {a: b}}]\nbuildMetadata: [transformerAnnotations]"
  has: ['LabelTransformer\n- configuredIn']
a builtin config may have keys that mean nothing:
  fields: "generators: [g.yaml]"
  files:
    g.yaml: "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: s}, labels: {}, literals: [a=b]}"
  has: ['name:"s-k695gkmbtk"']
configs can be built, and a value added:
  resources: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {path: /a/b}}"
  fields: "transformers: [configs]"
  files:
    configs/kustomization.yaml: "resources: [t.yaml]\nnamePrefix: p-"
    configs/t.yaml: |
      apiVersion: builtin
      kind: ValueAddTransformer
      metadata: {name: t}
      value: v
      targets:
      - {fieldPath: metadata/namespace}
      - {selector: {kind: Pod}, fieldPath: spec/path, filePathPosition: 2}
  has: ['namespace:"v"', 'path:"/a/v/b"']
an account for GKE:
  fields: "generators: [g.yaml]"
  files:
    g.yaml: |
      {apiVersion: builtin, kind: IAMPolicyGenerator, metadata: {name: g}, cloud: gke,
       kubernetesService: {name: a}, serviceAccount: {name: b, projectId: p}}
  has: ["b@p.iam.gserviceaccount.com"]
