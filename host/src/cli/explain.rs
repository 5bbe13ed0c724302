//! `krmwasm explain`.

use std::path::Path;

use clap::Args;

use super::build::KustomizeOptions;
use super::options::{LibraryOptions, SandboxOptions};
use super::{Exit, console, progress, wrong_usage};
use crate::engine::{Input, Request, Work};
use crate::error::Result;
use crate::kustomize;
use crate::package::{Item, KPTFILE};
use crate::report::explain::{Printer, Question};
use crate::report::text::Verbosity;
use crate::secrets::Mask;

const EXAMPLES: &str = "\
Examples:
  krmwasm explain Deployment/web
  krmwasm explain overlays/prod Deployment/web spec.replicas
  krmwasm explain Deployment/web 'spec.template.spec.containers[name=web].image'";

#[derive(Args)]
#[command(override_usage = "krmwasm explain [OPTIONS] [DIR] KIND/NAME [FIELD]", after_help = EXAMPLES)]
pub struct Explain {
    /// The package or kustomization [default: .], the resource by any name that it has in the run, and a field
    #[arg(value_name = "[DIR] KIND/NAME [FIELD]", required = true, num_args = 1..=3)]
    words: Vec<String>,
    /// Show Secrets' values
    #[arg(long)]
    show_secrets: bool,
    /// Follow `krmwasm build`, as for a folder that has a kustomization and no Kptfile
    #[arg(long)]
    build: bool,
    #[command(flatten)]
    kustomize: KustomizeOptions,
    #[command(flatten)]
    sandbox: SandboxOptions,
    #[command(flatten)]
    library: LibraryOptions,
}

impl Explain {
    fn folder_and_question(&self) -> (&str, Question) {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let is_folder = |word: &str| !word.contains('/') || Path::new(word).is_dir();
        let (folder, resource, field) = match words[..] {
            [folder, resource, field] => (folder, resource, field),
            [folder, resource] if is_folder(folder) && resource.contains('/') => {
                (folder, resource, "")
            }
            [resource, field] => (".", resource, field),
            _ => (".", words.first().copied().unwrap_or_default(), ""),
        };
        let Some((kind, name)) = resource.split_once('/') else {
            wrong_usage(format_args!("write {resource:?} as KIND/NAME, such as Deployment/web"))
        };
        (folder, Question { kind: kind.into(), name: name.into(), field: field.into() })
    }

    pub fn execute(&self) -> Result<Exit> {
        let (folder, question) = self.folder_and_question();
        let (engine, monitor) = (self.library.engine(), self.sandbox.monitor());
        let has = |name: &str| Path::new(folder).join(name).is_file();
        let is_build = self.build || !has(KPTFILE) && kustomize::FILE_NAMES.into_iter().any(has);
        let request = Request {
            work: if is_build { self.kustomize.work() } else { Work::Pipeline },
            grants: self.sandbox.grants()?,
            stop: self.library.stop(),
            observer: &monitor,
            ..Request::new(Input::Folder(folder.into()))
        };
        let job = engine.job(&request).traced();
        let report = progress::during(&monitor, || job.run(|_| Ok(())));
        console::report(std::slice::from_ref(&report), Verbosity::Quiet);
        if report.has_failed() && (is_build || report.steps.is_empty()) {
            return Ok(Exit::Failure);
        }

        let histories = question.histories(&report)?;
        let unchanged = question.unchanged(&histories);
        let disturb = |items: &mut [Item]| {
            let is_asked_about = |item: &&mut Item| {
                item.source.clone().is_some_and(|at| unchanged.contains(&(at.file, at.index)))
            };
            items.iter_mut().filter(is_asked_about).try_for_each(|item| question.disturb(item))
        };
        let rerun = (!unchanged.is_empty() && !is_build)
            .then(|| progress::during(&monitor, || job.run(disturb)));

        let mut printer = Printer {
            question: &question,
            shows_secrets: self.show_secrets,
            paint: console::paint_for_data(),
            out: String::new(),
        };
        histories.iter().for_each(|history| printer.history(&report, history, rerun.as_ref()));
        let copies = Mask::for_copies(if self.show_secrets { &[] } else { &report.secrets });
        console::out_painted(&copies.hidden(&printer.out).unwrap_or(printer.out), printer.paint)?;
        Ok(report.verdict().into())
    }
}
