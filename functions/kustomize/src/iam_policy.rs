//! The builtin `IAMPolicyGenerator`, which makes a ServiceAccount for GKE's workload identity.

use krmwasm_sdk::prelude::*;

use crate::generate;
use crate::layer::Layer;
use crate::names::Metadata;
use crate::operation::Operation;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Generator {
    cloud: String,
    kubernetes_service: Metadata,
    service_account: Account,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    name: String,
    project_id: String,
}

pub fn generate(operation: &Operation<'_>, layer: &mut Layer) -> Result<()> {
    let Generator { cloud, kubernetes_service: own, service_account: theirs } =
        operation.decode()?;
    if cloud != "gke" {
        return Err(Error::at(operation.spec.field("cloud"), "the only cloud is `gke`"));
    }
    let mut account = Resource::new("v1", "ServiceAccount", &own.name);
    if !own.namespace.is_empty() {
        account.set(["metadata", "namespace"], own.namespace)?;
    }
    let address = format!("{}@{}.iam.gserviceaccount.com", theirs.name, theirs.project_id);
    account.set(["metadata", "annotations", "iam.gke.io/gcp-service-account"], address)?;
    generate::place(operation, account, "", false, layer)
}
