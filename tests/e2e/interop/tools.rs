//! Other people's tools, run where the only `docker` is the shim.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use krmwasm_registry_fixture::{Image, Mock, Reply};

use super::serving;
use crate::support::{BINARY, Package, Run, guests, on_path};

/// Some builds of kubectl ask a cluster for its version, whatever the command.
static NO_CLUSTER: LazyLock<Mock> = LazyLock::new(|| Mock::start(|_| Reply::status(404)));

pub struct Tool(PathBuf);

impl Tool {
    /// `None`, and a notice that the test is skipped, if it is not installed.
    pub fn find(name: &str) -> Option<Self> {
        on_path(name).map(Self)
    }

    pub fn shim(package: &Package, name: &str) -> Self {
        Self(programs(package).join(name))
    }

    /// Puts it on the PATH of the other tools.
    pub fn offer(&self, package: &Package) {
        symlink(&self.0, programs(package).join(self.0.file_name().unwrap())).unwrap();
    }

    pub fn command(&self, package: &Package, args: &str) -> Command {
        let (mut command, own) = (Command::new(&self.0), package.command(&[]));
        let cluster = format!("{{name: c, cluster: {{server: 'http://{}'}}}}", NO_CLUSTER.host());
        let context = "{name: c, context: {cluster: c}}";
        package.write(
            "../.kube/config",
            format!("clusters: [{cluster}]\ncontexts: [{context}]\ncurrent-context: c\n"),
        );
        command.args(args.split_whitespace()).current_dir(package.path("")).env_clear();
        command.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("PATH", programs(package));
        command
    }

    pub fn run(&self, package: &Package, args: &str) -> Run {
        Run::of(&mut self.command(package, args), "")
    }
}

fn programs(package: &Package) -> PathBuf {
    let folder = package.path("").parent().unwrap().join("bin");
    if !folder.exists() {
        package.run(&["shim", "install", "../bin"]).succeeds();
        symlink(BINARY, folder.join("krmwasm")).unwrap();
    }
    folder
}

/// The name of an image that runs the probe with `args`.
pub fn probe_image(package: &Package, args: &[&str]) -> String {
    let image = Image::wasi_container(&guests::rust("probe"), args, &[]);
    let reference = serving(image).reference("probe:v1");
    // The shared store may know this port from an earlier run.
    package.run(&["pull", &reference]).succeeds();
    reference
}
