//! Docker's `config.json` and Podman's `auth.json`, which have one format.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io, iter};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::Deserialize;

use crate::Reference;
use crate::reference::{DOCKER_HUB, canonical_registry};

/// The name under which Docker saves a login to Docker Hub.
const HUB_SERVER: &str = "https://index.docker.io/v1/";
const MALFORMED: Problem = "it is malformed";

/// Why a file gave no login, in fixed words: anything quoted might hold the secret.
pub type Problem = &'static str;

/// It has no `Debug`, so it cannot be printed.
#[derive(Clone)]
pub enum Credential {
    Password { user: String, password: String },
    IdentityToken(String),
}

/// What a file says about one repository.
pub enum Saved {
    Inline(Credential),
    InHelper { helper: String, server: String },
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuthFile {
    auths: Option<BTreeMap<String, Entry>>,
    cred_helpers: Option<BTreeMap<String, String>>,
    creds_store: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    auth: Option<String>,
    username: Option<String>,
    password: Option<String>,
    identitytoken: Option<String>,
}

impl AuthFile {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let json = match fs::read(path) {
            Ok(json) => json,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(_) => return Err("it cannot be read"),
        };
        // The oldest format is the `auths` map alone.
        let parsed = match path.ends_with(".dockercfg") {
            true => serde_json::from_slice(&json).map(|auths| Self { auths, ..Self::default() }),
            false => serde_json::from_slice(&json),
        };
        parsed.map_err(|_| MALFORMED)
    }

    pub fn saved(&self, reference: &Reference) -> Result<Option<Saved>, Problem> {
        let registry = reference.registry();
        let in_helper = |helper: &String, server: &str| {
            Ok(Some(Saved::InHelper { helper: helper.clone(), server: server.into() }))
        };
        let store = match self.cred_helpers.as_ref().and_then(|all| for_registry(all, registry)) {
            // An empty name exempts the registry from `credsStore`.
            Some((_, helper)) if helper.is_empty() => None,
            Some((server, helper)) => return in_helper(helper, server),
            None => self.creds_store.as_ref().filter(|store| !store.is_empty()),
        };
        // Only Podman writes keys with a path, and it never puts them in `credsStore`.
        let name = reference.name();
        let prefixes = iter::successors(Some(&*name), |key| Some(key.rsplit_once('/')?.0));
        for namespace in prefixes.filter(|key| key.contains('/')) {
            let entry = self.auths.as_ref().and_then(|all| all.get(namespace));
            if let Some(credential) = entry.map_or(Ok(None), Entry::credential)? {
                return Ok(Some(Saved::Inline(credential)));
            }
        }
        if let Some(store) = store {
            return in_helper(store, if registry == DOCKER_HUB { HUB_SERVER } else { registry });
        }
        let entry = self.auths.as_ref().and_then(|all| for_registry(all, registry));
        Ok(entry.map_or(Ok(None), |(_, entry)| entry.credential())?.map(Saved::Inline))
    }
}

/// The registry's own key, else another spelling of it, such as a URL.
fn for_registry<'a, T>(
    all: &'a BTreeMap<String, T>,
    registry: &str,
) -> Option<(&'a String, &'a T)> {
    let names_it = |key: &str| {
        let host = match key.strip_prefix("https://").or_else(|| key.strip_prefix("http://")) {
            Some(address) => address.split('/').next().unwrap_or(address),
            None => key,
        };
        canonical_registry(host) == registry
    };
    let own = if registry == DOCKER_HUB { HUB_SERVER } else { registry };
    all.get_key_value(own).or_else(|| all.iter().find(|(key, _)| names_it(key)))
}

impl Entry {
    fn credential(&self) -> Result<Option<Credential>, Problem> {
        let filled = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
        if let Some(token) = filled(&self.identitytoken) {
            return Ok(Some(Credential::IdentityToken(token)));
        }
        let pair = match filled(&self.auth) {
            Some(auth) => Some(decode(&auth).ok_or(MALFORMED)?),
            None => filled(&self.username).zip(self.password.clone()),
        };
        Ok(pair.map(|(user, password)| Credential::Password { user, password }))
    }
}

fn decode(auth: &str) -> Option<(String, String)> {
    // `base64` wraps long output, and Docker reads past the line ends.
    let bytes = BASE64_STANDARD_NO_PAD.decode(auth.replace(['=', '\r', '\n'], "")).ok()?;
    let (user, password) = str::from_utf8(&bytes).ok()?.split_once(':')?;
    Some((user.into(), password.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn docker_hub_is_found_under_each_of_its_names() {
        let saved = |json: &str| {
            let file: AuthFile = serde_json::from_str(json).unwrap();
            file.saved(&"f".parse().unwrap()).unwrap()
        };
        for key in [HUB_SERVER, "docker.io", "index.docker.io", "docker.io/library"] {
            let found = saved(&format!(r#"{{"auths": {{"{key}": {{"auth": "YTpi"}}}}}}"#));
            assert!(matches!(found, Some(Saved::Inline(_))), "{key}");
        }
        let found = saved(r#"{"credsStore": "desktop"}"#);
        assert!(matches!(found, Some(Saved::InHelper { server, .. }) if server == HUB_SERVER));
    }
}
