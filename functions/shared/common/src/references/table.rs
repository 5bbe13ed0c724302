//! The fields in which Kubernetes' kinds name other resources. The tests hold it against the schemas.

use super::field::Referent::{Fixed, Namespace, Parameter, Ruled, Typed};
use super::field::{Field, Link, Referent, link, within};
use super::spelling::Spelling;

const ACCOUNT: Referent = Fixed("ServiceAccount");
const CONFIG_MAP: Referent = Fixed("ConfigMap");
const DEVICE_CLASS: Referent = Fixed("DeviceClass");
const ENDPOINTS: Referent = Fixed("Endpoints");
const RUNTIME_CLASS: Referent = Fixed("RuntimeClass");
const SECRET: Referent = Fixed("Secret");
const SERVICE: Referent = Fixed("Service");
const VOLUME: Referent = Fixed("PersistentVolume");

const LOCAL_CONFIG_MAP: Link = link("name", CONFIG_MAP);
const LOCAL_OBJECT: Link = link("name", Typed);
const LOCAL_SECRET: Link = link("name", SECRET);
const LOCAL_SERVICE: Link = link("name", SERVICE);
const ANY_OBJECT: Link = LOCAL_OBJECT.maybe_in_namespace("namespace");
const ANY_SECRET: Link = LOCAL_SECRET.maybe_in_namespace("namespace");
const ANY_SERVICE: Link = LOCAL_SERVICE.in_namespace("namespace");

const ATTRIBUTES_CLASS: Link = link("volumeAttributesClassName", Fixed("VolumeAttributesClass"));
const NODE: Link = link("nodeName", Fixed("Node"));
const PRIORITY_CLASS: Link = link("priorityClassName", Fixed("PriorityClass"));
const RULE: Link = link("resourceNames", Ruled);
const STORAGE_CLASS: Link = link("storageClassName", Fixed("StorageClass"));
const STORAGE_CLASS_ANNOTATION: Field =
    link("volume.beta.kubernetes.io/storage-class", Fixed("StorageClass"))
        .at("metadata/annotations");

pub const EVERY_KIND: &[Field] = &[
    link("config.kubernetes.io/depends-on", Typed)
        .spelled(Spelling::Dependencies)
        .at("metadata/annotations"),
    LOCAL_OBJECT.at("metadata/ownerReferences"),
];

/// The API server gives each Namespace its name as this label.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

const NAMESPACE_SELECTOR: Field = within(
    "namespaceSelector",
    &[
        link(NAME_LABEL, Namespace).at("matchLabels"),
        link("values", Namespace).when("key", NAME_LABEL).at("matchExpressions"),
    ],
);

const WINDOWS_CREDENTIALS: Field = link("gmsaCredentialSpecName", Fixed("GMSACredentialSpec"))
    .at("securityContext/windowsOptions");

const CONTAINER: &[Field] = &[
    within(
        "env/valueFrom",
        &[
            LOCAL_CONFIG_MAP.in_kustomize().at("configMapKeyRef"),
            LOCAL_SECRET.in_kustomize().at("secretKeyRef"),
        ],
    ),
    within(
        "envFrom",
        &[
            LOCAL_CONFIG_MAP.in_kustomize().at("configMapRef"),
            LOCAL_SECRET.in_kustomize().at("secretRef"),
        ],
    ),
    WINDOWS_CREDENTIALS,
];

const CLAIM: &[Field] = &[
    STORAGE_CLASS_ANNOTATION,
    within(
        "spec",
        &[
            ANY_OBJECT.at("dataSourceRef"),
            ATTRIBUTES_CLASS.here(),
            LOCAL_OBJECT.at("dataSource"),
            STORAGE_CLASS.in_kustomize().here(),
            link("volumeName", VOLUME).in_kustomize().here(),
        ],
    ),
];

const POD_VOLUME: &[Field] = &[
    LOCAL_CONFIG_MAP.in_kustomize().at("configMap"),
    LOCAL_SECRET.at("cephfs/secretRef"),
    LOCAL_SECRET.at("cinder/secretRef"),
    LOCAL_SECRET.at("csi/nodePublishSecretRef"),
    LOCAL_SECRET.at("flexVolume/secretRef"),
    LOCAL_SECRET.at("iscsi/secretRef"),
    LOCAL_SECRET.at("rbd/secretRef"),
    LOCAL_SECRET.at("scaleIO/secretRef"),
    LOCAL_SECRET.at("storageos/secretRef"),
    link("claimName", Fixed("PersistentVolumeClaim")).in_kustomize().at("persistentVolumeClaim"),
    link("endpoints", ENDPOINTS).at("glusterfs"),
    link("secretName", SECRET).at("azureFile"),
    link("secretName", SECRET).in_kustomize().at("secret"),
    within("ephemeral/volumeClaimTemplate", CLAIM),
    within(
        "projected/sources",
        &[
            LOCAL_CONFIG_MAP.in_kustomize().at("configMap"),
            LOCAL_SECRET.in_kustomize().at("secret"),
            link("name", Fixed("ClusterTrustBundle")).at("clusterTrustBundle"),
        ],
    ),
];

const AFFINITY_TERM: &[Field] = &[link("namespaces", Namespace).here(), NAMESPACE_SELECTOR];

const AFFINITY: &[Field] = &[
    within("preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm", AFFINITY_TERM),
    within("requiredDuringSchedulingIgnoredDuringExecution", AFFINITY_TERM),
];

const RESOURCE_CLAIMS: Field = within(
    "resourceClaims",
    &[
        link("resourceClaimName", Fixed("ResourceClaim")).here(),
        link("resourceClaimTemplateName", Fixed("ResourceClaimTemplate")).here(),
    ],
);

const POD: &[Field] = &[
    LOCAL_SECRET.in_kustomize().at("imagePullSecrets"),
    NODE.here(),
    PRIORITY_CLASS.in_kustomize().here(),
    RESOURCE_CLAIMS,
    WINDOWS_CREDENTIALS,
    link("podGroupName", Fixed("PodGroup")).at("schedulingGroup"),
    link("runtimeClassName", RUNTIME_CLASS).here(),
    link("serviceAccount", ACCOUNT).here(),
    link("serviceAccountName", ACCOUNT).in_kustomize().here(),
    link("subdomain", SERVICE).here(),
    within("affinity", &[within("podAffinity", AFFINITY), within("podAntiAffinity", AFFINITY)]),
    within("containers", CONTAINER),
    within("ephemeralContainers", CONTAINER),
    within("initContainers", CONTAINER),
    within("volumes", POD_VOLUME),
];

const POD_TEMPLATE: Field = within("spec/template/spec", POD);

const JOB: &[Field] = &[POD_TEMPLATE, within("spec/scheduling", &[RESOURCE_CLAIMS])];

const POD_GROUP: &[Field] = &[
    PRIORITY_CLASS.here(),
    link("parentCompositePodGroupName", Fixed("CompositePodGroup")).here(),
    link("workloadName", Fixed("Workload")).at("workloadRef"),
];

const POD_GROUP_TEMPLATES: Field =
    within("podGroupTemplates", &[PRIORITY_CLASS.here(), RESOURCE_CLAIMS]);

const PERSISTENT_VOLUME: &[Field] = &[
    ANY_SECRET.at("cephfs/secretRef"),
    ANY_SECRET.at("cinder/secretRef"),
    ANY_SECRET.at("csi/controllerExpandSecretRef"),
    ANY_SECRET.at("csi/controllerPublishSecretRef"),
    ANY_SECRET.at("csi/nodeExpandSecretRef"),
    ANY_SECRET.at("csi/nodePublishSecretRef"),
    ANY_SECRET.at("csi/nodeStageSecretRef"),
    ANY_SECRET.at("flexVolume/secretRef"),
    ANY_SECRET.at("iscsi/secretRef"),
    ANY_SECRET.at("rbd/secretRef"),
    ANY_SECRET.at("scaleIO/secretRef"),
    ANY_SECRET.at("storageos/secretRef"),
    ATTRIBUTES_CLASS.here(),
    STORAGE_CLASS.in_kustomize().here(),
    link("endpoints", ENDPOINTS).maybe_in_namespace("endpointsNamespace").at("glusterfs"),
    link("name", Fixed("PersistentVolumeClaim")).in_namespace("namespace").at("claimRef"),
    link("secretName", SECRET).maybe_in_namespace("secretNamespace").in_kustomize().at("azureFile"),
];

const fn secret_parameter(name_key: &'static str, namespace_key: &'static str) -> Link {
    link(name_key, SECRET).maybe_in_namespace(namespace_key)
}

macro_rules! csi_secret {
    ($use:literal) => {
        secret_parameter(
            concat!("csi.storage.k8s.io/", $use, "-secret-name"),
            concat!("csi.storage.k8s.io/", $use, "-secret-namespace"),
        )
        .here()
    };
}

const STORAGE_PARAMETERS: &[Field] = &[
    csi_secret!("controller-expand"),
    csi_secret!("controller-modify"),
    csi_secret!("controller-publish"),
    csi_secret!("node-expand"),
    csi_secret!("node-publish"),
    csi_secret!("node-stage"),
    csi_secret!("provisioner"),
    secret_parameter("adminSecretName", "adminSecretNamespace").in_kustomize().here(),
    secret_parameter("secretName", "secretNamespace").in_kustomize().here(),
    secret_parameter("secretRef", "secretNamespace").in_kustomize().here(),
    secret_parameter("userSecretName", "userSecretNamespace").in_kustomize().here(),
];

const fn qualified(key: &'static str, referent: Referent) -> Link {
    link(key, referent).spelled(Spelling::Joined { prefix: "", separator: '/' })
}

const INGRESS_ANNOTATIONS: &[Field] = &[
    qualified("ingress.kubernetes.io/auth-secret", SECRET).in_kustomize().here(),
    qualified("nginx.ingress.kubernetes.io/auth-secret", SECRET).in_kustomize().here(),
    qualified("nginx.ingress.kubernetes.io/auth-tls-secret", SECRET).in_kustomize().here(),
    qualified("nginx.ingress.kubernetes.io/fastcgi-params-configmap", CONFIG_MAP)
        .in_kustomize()
        .here(),
    qualified("nginx.ingress.kubernetes.io/proxy-ssl-secret", SECRET).here(),
];

const RESOURCE_BACKEND: Field = LOCAL_OBJECT.at("resource");
const SERVICE_BACKEND: Field = LOCAL_SERVICE.in_kustomize().at("service");
const BETA_BACKEND: Field = link("serviceName", SERVICE).in_kustomize().here();

const INGRESS: &[Field] = &[
    link("ingressClassName", Fixed("IngressClass")).at("spec"),
    link("secretName", SECRET).in_kustomize().at("spec/tls"),
    within("metadata/annotations", INGRESS_ANNOTATIONS),
    within("spec/backend", &[BETA_BACKEND, RESOURCE_BACKEND]),
    within("spec/defaultBackend", &[RESOURCE_BACKEND, SERVICE_BACKEND]),
    within("spec/rules/http/paths/backend", &[BETA_BACKEND, RESOURCE_BACKEND, SERVICE_BACKEND]),
];

const SUBJECT: &[Field] = &[
    link("name", ACCOUNT)
        .maybe_in_namespace("namespace")
        .when("kind", "ServiceAccount")
        .in_kustomize()
        .here(),
    link("name", ACCOUNT)
        .spelled(Spelling::Joined { prefix: "system:serviceaccount:", separator: ':' })
        .when("kind", "User")
        .here(),
    link("name", Namespace)
        .spelled(Spelling::Joined { prefix: "system:serviceaccounts:", separator: ':' })
        .when("kind", "Group")
        .here(),
];

const ADMISSION_MATCH: &[Field] =
    &[NAMESPACE_SELECTOR, RULE.at("excludeResourceRules"), RULE.at("resourceRules")];

const fn policy_binding(policy: &'static str) -> [Field; 3] {
    [
        link("name", Parameter).maybe_in_namespace("namespace").at("spec/paramRef"),
        link("policyName", Fixed(policy)).in_kustomize().at("spec"),
        within("spec/matchResources", ADMISSION_MATCH),
    ]
}

const DEVICE_REQUEST: &[Field] = &[
    link("deviceClassName", DEVICE_CLASS).at("exactly"),
    link("deviceClassName", DEVICE_CLASS).at("firstAvailable"),
    link("deviceClassName", DEVICE_CLASS).here(),
];

const ADDRESS: &[Field] = &[ANY_OBJECT.at("targetRef"), NODE.here()];

/// Declares the table once, both as a `match` and as the list of kinds that the tests go through.
macro_rules! kinds {
    ($($($kind:literal)|+ => $fields:expr,)+) => {
        pub fn of_kind(kind: &str) -> &'static [Field] {
            match kind {
                $($($kind)|+ => {
                    const FIELDS: &[Field] = $fields;
                    FIELDS
                })+
                _ => &[],
            }
        }

        #[cfg(test)]
        pub const KINDS: &[&str] = &[$($($kind),+),+];
    };
}

kinds! {
    "APIService" => &[ANY_SERVICE.in_kustomize().at("spec/service")],
    "CSIStorageCapacity" => &[STORAGE_CLASS.here()],
    "ClusterRole" | "Role" => &[RULE.in_kustomize_to(&["ConfigMap", "Secret", "PersistentVolume"]).at("rules")],
    "ClusterRoleBinding" | "RoleBinding" => &[
        LOCAL_OBJECT.in_kustomize_to(&["Role", "ClusterRole"]).at("roleRef"),
        within("subjects", SUBJECT),
    ],
    "CompositePodGroup" => &[within("spec", POD_GROUP)],
    "CronJob" => &[within("spec/jobTemplate", JOB)],
    "CustomResourceDefinition" => &[
        ANY_SERVICE.at("spec/conversion/webhook/clientConfig/service"),
        ANY_SERVICE.at("spec/conversion/webhookClientConfig/service"),
    ],
    // Knative's Service has a pod template; the core one has no such field.
    "DaemonSet" | "Deployment" | "ReplicaSet" | "ReplicationController" | "Service" => &[
        POD_TEMPLATE,
    ],
    "EndpointSlice" => &[
        link("kubernetes.io/service-name", SERVICE).at("metadata/labels"),
        link("name", Fixed("Node")).at("endpoints/hints/forNodes"),
        within("endpoints", ADDRESS),
    ],
    "Endpoints" => &[
        within("subsets/addresses", ADDRESS),
        within("subsets/notReadyAddresses", ADDRESS),
    ],
    "FlowSchema" => &[
        link("name", ACCOUNT).in_namespace("namespace").at("spec/rules/subjects/serviceAccount"),
        link("name", Fixed("PriorityLevelConfiguration")).at("spec/priorityLevelConfiguration"),
        link("namespaces", Namespace).at("spec/rules/resourceRules"),
    ],
    "HorizontalPodAutoscaler" => &[
        LOCAL_OBJECT.at("spec/metrics/object/describedObject"),
        LOCAL_OBJECT.at("spec/metrics/object/target"),
        LOCAL_OBJECT
            .in_kustomize_to(&["Deployment", "StatefulSet", "ReplicationController", "ReplicaSet"])
            .at("spec/scaleTargetRef"),
    ],
    "Ingress" => INGRESS,
    "IngressClass" => &[ANY_OBJECT.at("spec/parameters")],
    "Job" => JOB,
    "LeaseCandidate" => &[link("leaseName", Fixed("Lease")).at("spec")],
    "MutatingAdmissionPolicy" | "ValidatingAdmissionPolicy" => &[
        within("spec/matchConstraints", ADMISSION_MATCH),
    ],
    "MutatingAdmissionPolicyBinding" => &policy_binding("MutatingAdmissionPolicy"),
    "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => &[
        within("webhooks", &[ANY_SERVICE.in_kustomize().at("clientConfig/service"), NAMESPACE_SELECTOR]),
    ],
    "NetworkPolicy" => &[
        within("spec/egress/to", &[NAMESPACE_SELECTOR]),
        within("spec/ingress/from", &[NAMESPACE_SELECTOR]),
    ],
    "Node" => &[LOCAL_CONFIG_MAP.in_namespace("namespace").in_kustomize().at("spec/configSource/configMap")],
    "PersistentVolume" => &[STORAGE_CLASS_ANNOTATION, within("spec", PERSISTENT_VOLUME)],
    "PersistentVolumeClaim" => CLAIM,
    "Pod" => &[within("spec", POD)],
    "PodGroup" => &[within("spec", POD_GROUP), within("spec", &[RESOURCE_CLAIMS])],
    "PodSecurityPolicy" => &[
        link("allowedRuntimeClassNames", RUNTIME_CLASS).at("spec/runtimeClass"),
        link("defaultRuntimeClassName", RUNTIME_CLASS).at("spec/runtimeClass"),
    ],
    "PodTemplate" => &[within("template/spec", POD)],
    "ResourceClaim" => &[within("spec/devices/requests", DEVICE_REQUEST)],
    "ResourceClaimTemplate" => &[within("spec/spec/devices/requests", DEVICE_REQUEST)],
    "ResourceQuota" => &[
        link("values", Fixed("PriorityClass"))
            .when("scopeName", "PriorityClass")
            .at("spec/scopeSelector/matchExpressions"),
    ],
    "Secret" => &[link("kubernetes.io/service-account.name", ACCOUNT).at("metadata/annotations")],
    "ServiceAccount" => &[ANY_SECRET.at("secrets"), LOCAL_SECRET.in_kustomize().at("imagePullSecrets")],
    "StatefulSet" => &[
        POD_TEMPLATE,
        link("serviceName", SERVICE).in_kustomize().at("spec"),
        within("spec/volumeClaimTemplates", CLAIM),
    ],
    "StorageClass" => &[within("parameters", STORAGE_PARAMETERS)],
    "ValidatingAdmissionPolicyBinding" => &policy_binding("ValidatingAdmissionPolicy"),
    "VolumeAttachment" => &[
        NODE.at("spec"),
        link("persistentVolumeName", VOLUME).at("spec/source"),
        within("spec/source/inlineVolumeSpec", PERSISTENT_VOLUME),
    ],
    "Workload" => &[
        LOCAL_OBJECT.at("spec/controllerRef"),
        within("spec", &[POD_GROUP_TEMPLATES]),
        within("spec/compositePodGroupTemplates", &[POD_GROUP_TEMPLATES, PRIORITY_CLASS.here()]),
    ],
}
