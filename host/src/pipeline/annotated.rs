//! Functions that a config names itself, in kustomize's annotation.

use krmwasm_model::annotation;
use krmwasm_yaml::{Document, Node};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{MountSpec, Step};
use crate::error::{Error, Result, bail};
use crate::package::paths;
use crate::resolve::FunctionRef;

/// How to run a function. A catalog's `runtime` has the same shape, with some more fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Runtime {
    container: Option<Program>,
    exec: Option<Program>,
    wasip1: Option<Program>,
    defer_failure: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Program {
    image: String,
    #[serde(alias = "file")]
    path: String,
    sha256: String,
    platforms: Vec<Platform>,
    args: Vec<String>,
    envs: Vec<String>,
    mounts: Vec<MountSpec>,
    #[serde(rename = "requireOpenAPI")]
    require_openapi: bool,
    // A function never gets the network, and fails on its own if it needs it.
    network: Option<IgnoredAny>,
    require_network: Option<IgnoredAny>,
    require_storage_mount: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    os: String,
    arch: String,
    uri: String,
    sha256: String,
}

impl Runtime {
    /// The annotation of a resource that has one.
    pub fn annotation(resource: Node<'_>) -> Option<Node<'_>> {
        let annotations = resource.at(["metadata", "annotations"])?;
        annotation::DECLARATIONS.into_iter().find_map(|key| annotations.get(key))
    }

    pub fn of_annotation(annotation: Node<'_>) -> Result<Self> {
        let read = || match annotation.text() {
            Some(text) => Self::read(Document::parse(text).map_err(Error::new)?.root()),
            None => Self::read(annotation),
        };
        read().map_err(|error| error.context("the function annotation is invalid"))
    }

    pub fn read(runtime: Node<'_>) -> Result<Self> {
        runtime.decode_loosely().map_err(|error| {
            let hint = crate::suggest::for_unknown_field(error.message());
            Error::new(format_args!("{error}{hint}"))
        })
    }

    /// Whether it names a program of the host, as it does when that program is krmwasm itself.
    pub fn is_native(&self) -> bool {
        self.wasip1.is_none()
            && self
                .exec
                .as_ref()
                .is_some_and(|exec| exec.image.is_empty() && !exec.path.ends_with(".wasm"))
    }

    /// Under kustomize, a function may be `krmwasm run - --image F` or `--exec F`. That is just `F`.
    pub fn without_krmwasm(mut self) -> Self {
        let Some(exec) = self.exec.as_mut().filter(|exec| paths::split(&exec.path).1 == "krmwasm")
        else {
            return self;
        };
        let words =
            exec.args.iter().map(String::as_str).filter(|word| !matches!(*word, "-q" | "--quiet"));
        let mut command = match Vec::from_iter(words)[..] {
            ["run", "-", "--image" | "-i", image] => {
                exec.image = image.into();
                vec![String::new()]
            }
            ["run", "-", "--exec", command] => shlex::split(command).unwrap_or_default(),
            _ => Vec::new(),
        };
        if !command.is_empty() {
            (exec.path, exec.args) = (command.remove(0), command);
        }
        self
    }

    /// A step with no config yet.
    pub fn into_step(self, package: &str) -> Result<Step> {
        let Some(program) = self.wasip1.or(self.container).or(self.exec) else {
            bail!("the function has no `wasip1`, `container` or `exec`; add one");
        };
        let is_wasm = |platform: &&Platform| {
            platform.arch == "wasm" && matches!(&*platform.os, "wasip1" | "wasi")
        };
        let (function, sha256) = match (
            &*program.image,
            &*program.path,
            program.platforms.iter().find(is_wasm),
        ) {
            ("", "", Some(Platform { uri, .. })) if uri.contains("://") => bail!(
                "the module at {uri} is not downloaded; give the path of a copy, or an `image`"
            ),
            ("", "", Some(platform)) => {
                (FunctionRef::PackageFile(platform.uri.clone()), &platform.sha256)
            }
            ("", "", None) => bail!(
                "the function needs an `image`, a `path`, or a platform with `os: wasip1` and `arch: wasm`"
            ),
            ("", path, _) => {
                (FunctionRef::program(path, FunctionRef::PackageFile), &program.sha256)
            }
            (image, _, _) => (FunctionRef::image(image, None), &program.sha256),
        };
        program.mounts.iter().try_for_each(MountSpec::check)?;
        let step = Step::new(package, function.pinned(sha256));
        Ok(Step {
            args: program.args,
            envs: program.envs,
            mounts: program.mounts,
            require_openapi: program.require_openapi,
            ..step
        })
    }
}
