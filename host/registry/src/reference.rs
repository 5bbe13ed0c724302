use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use crate::{Digest, Error, ErrorKind, Result};

pub(crate) const DOCKER_HUB: &str = "docker.io";
const MAX_NAME_BYTES: usize = 255;
const MAX_TAG_BYTES: usize = 128;

/// `[REGISTRY/]REPOSITORY[:TAG][@DIGEST]`, with Docker's defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    registry: String,
    repository: String,
    tag: Option<String>,
    digest: Option<Digest>,
}

impl Reference {
    pub fn registry(&self) -> &str {
        &self.registry
    }

    pub fn repository(&self) -> &str {
        &self.repository
    }

    /// `latest` if the text gave neither tag nor digest.
    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref()
    }

    pub fn digest(&self) -> Option<&Digest> {
        self.digest.as_ref()
    }

    /// `REGISTRY/REPOSITORY`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.registry, self.repository)
    }

    /// The same repository at `tag`, with no digest.
    pub fn with_tag(&self, tag: &str) -> Result<Self> {
        if !is_tag(tag) {
            return Err(ErrorKind::Invalid.error(format!(
                "`{tag:.150}` is not a tag: use up to {MAX_TAG_BYTES} letters, digits, `_`, `.` \
                 and `-`, starting with none of the last two"
            )));
        }
        Ok(Self { tag: Some(tag.into()), digest: None, ..self.clone() })
    }

    pub(crate) fn with_digest(self, digest: Digest) -> Self {
        Self { digest: Some(digest), ..self }
    }

    pub(crate) fn from_name(name: &str) -> Result<Self> {
        let invalid = |why: &str| Err(ErrorKind::Invalid.error(why));
        let (registry, repository) = match name.split_once('/') {
            Some((host, path)) if looks_like_host(host) => (canonical_registry(host), path),
            _ => (DOCKER_HUB.into(), name),
        };
        if name.len() > MAX_NAME_BYTES {
            return invalid(&format!("the name is longer than {MAX_NAME_BYTES} characters"));
        }
        if name.contains("://") {
            return invalid("leave out the scheme, as in `ghcr.io/team/function:v1`");
        }
        if !is_registry(&registry) {
            return invalid("the registry must be a host name with an optional port");
        }
        if !repository.split('/').all(is_path_component) {
            return invalid(
                "the repository must be lower-case letters and digits, joined by `/`, `.`, `_` or `-`",
            );
        }
        let on_hub = registry == DOCKER_HUB;
        let library = if on_hub && !repository.contains('/') { "library/" } else { "" };
        Ok(Self { registry, repository: format!("{library}{repository}"), tag: None, digest: None })
    }

    fn from_parts(rest: &str, digest: Option<&str>) -> Result<Self> {
        let reference = match rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
            Some((name, tag)) => Self::from_name(name)?.with_tag(tag)?,
            None if digest.is_none() => Self::from_name(rest)?.with_tag("latest")?,
            None => Self::from_name(rest)?,
        };
        Ok(Self { digest: digest.map(str::parse).transpose()?, ..reference })
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rest, digest) = match text.rsplit_once('@') {
            Some((_, host_and_path)) if host_and_path.contains('/') => {
                return Err(ErrorKind::Invalid.error(format!(
                    "the image reference that ends in `@{host_and_path:.300}` holds a login; \
                     remove it and use `docker login`"
                )));
            }
            Some((rest, digest)) => (rest, Some(digest)),
            None => (text, None),
        };
        Self::from_parts(rest, digest)
            .map_err(|error| error.about(format!("`{text:.300}` is not an image reference")))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name())?;
        if let Some(tag) = &self.tag {
            write!(f, ":{tag}")?;
        }
        if let Some(digest) = &self.digest {
            write!(f, "@{digest}")?;
        }
        Ok(())
    }
}

pub(crate) fn canonical_registry(host: &str) -> String {
    let host = host.to_ascii_lowercase();
    match host.as_str() {
        "index.docker.io" | "registry-1.docker.io" => DOCKER_HUB.into(),
        _ => host,
    }
}

pub(crate) fn looks_like_host(text: &str) -> bool {
    text == "localhost" || text.contains(['.', ':'])
}

pub(crate) fn is_registry(text: &str) -> bool {
    let is_port = |port: &str| !port.starts_with('+') && port.parse::<u16>().is_ok();
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let host = match text.rsplit_once(':') {
        Some((host, port)) if is_port(port) => host,
        _ => text,
    };
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None => host.split('.').all(is_label),
    }
}

fn is_path_component(text: &str) -> bool {
    let is_word = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_joint = |run: &str| matches!(run, "." | "_" | "__") || run.bytes().all(|b| b == b'-');
    text.starts_with(is_word) && text.ends_with(is_word) && text.split(is_word).all(is_joint)
}

pub(crate) fn is_tag(text: &str) -> bool {
    (1..=MAX_TAG_BYTES).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}
