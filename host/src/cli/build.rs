//! `krmwasm build`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::delivery::Reporting;
use super::options::{LibraryOptions, SandboxOptions};
use super::{Exit, wrong_usage};
use crate::engine::{BuildOptions, Input, Output, Request, Work};
use crate::error::{Result, bail};
use crate::kustomize;
use crate::report::Report;
use crate::report::machine::Format;

const EXAMPLES: &str = "\
Examples:
  krmwasm build overlays/prod | kubectl apply -f -
  krmwasm build overlays/prod -o prod.yaml --format github";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Build {
    /// A folder with a kustomization, or else with a Kptfile
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Write to this file, or a file for each resource into this folder if it exists
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    kustomize: KustomizeOptions,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    sandbox: SandboxOptions,
    #[command(flatten)]
    library: LibraryOptions,
}

#[derive(Args)]
pub struct KustomizeOptions {
    /// Whether a kustomization reads only its own folder, or any file of the Git work tree
    #[arg(long, value_enum, value_name = "RULE", default_value_t, alias = "load_restrictor")]
    load_restrictor: Restrictor,
    /// Accepted for kustomize's sake
    #[arg(long, hide = true, overrides_with = "enable_alpha_plugins", action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(aliases = ["enable-exec", "enable-helm", "as-current-user", "helm-debug", "stack-trace"])]
    enable_alpha_plugins: Option<bool>,
    #[arg(long, hide = true, aliases = ["helm-api-versions", "helm-kube-version", "network-name"])]
    helm_command: Vec<String>,
    #[arg(long, hide = true, value_parser = ["legacy", "none"])]
    reorder: Option<String>,
    #[arg(long, hide = true)]
    enable_managedby_label: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Restrictor {
    #[default]
    #[value(name = "LoadRestrictionsRootOnly")]
    RootOnly,
    #[value(name = "LoadRestrictionsNone")]
    None,
}

impl KustomizeOptions {
    pub fn work(&self) -> Work {
        Work::Build(BuildOptions {
            is_unrestricted: self.load_restrictor == Restrictor::None,
            keeps_order: self.reorder.as_deref() == Some("none"),
            labels_manager: self.enable_managedby_label,
        })
    }
}

impl Build {
    pub fn execute(&self) -> Result<Exit> {
        if self.reporting.format != Format::Text && self.output.is_none() {
            wrong_usage("--format and the resources would share standard output; add --output");
        }
        let (engine, monitor) = (self.library.engine(), self.sandbox.monitor());
        let request = Request {
            work: self.kustomize.work(),
            output: Output::Unwrap,
            grants: self.sandbox.grants()?,
            stop: self.library.stop(),
            observer: &monitor,
            ..Request::new(Input::Folder(self.folder.clone()))
        };
        let mut reports = [self.reporting.watching(&monitor, || engine.run(&request))];
        if let Some(path) = self.output.as_ref().filter(|_| !reports[0].has_failed()) {
            reports[0].error = write(&mut reports[0], path).err();
        }
        let exit = self.reporting.present(&mut reports, |_| Ok(()));
        // The process is about to end, which frees these far faster than dropping them would.
        std::mem::forget((reports, engine));
        exit
    }
}

fn write(report: &mut Report, path: &Path) -> Result<()> {
    let text = std::mem::take(&mut report.stdout);
    match path.metadata() {
        Ok(folder) if folder.is_dir() => {}
        Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            std::fs::create_dir_all(path)?
        }
        // A device or pipe, such as /dev/null, must not be replaced.
        Ok(device) if !device.is_file() => return Ok(std::fs::write(path, text)?),
        _ => return Ok(krmwasm_disk::write_atomically(path, text)?),
    }
    let (names, mut seen) = (kustomize::file_names(&report.items), HashSet::new());
    if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
        bail!("two resources would both be written to {name}; write to one file instead");
    }
    for (name, item) in names.iter().zip(report.items.chunks(1)) {
        krmwasm_disk::write_atomically(path.join(name), kustomize::print(item)?)?;
    }
    Ok(())
}
