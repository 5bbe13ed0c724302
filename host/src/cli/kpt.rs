//! `krmwasm fn`: kpt's commands and flags, as aliases of `run`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use krmwasm_yaml::Map;

use super::delivery::Delivery;
use super::functions::Inspect;
use super::options::{LibraryOptions, SandboxOptions, read_config};
use super::run::{Run, Task};
use super::{Exit, wrong_usage};
use crate::engine::{Output, Save, Work, path_within};
use crate::error::{Error, Result, bail};
use crate::pipeline::Role;
use crate::resolve::{Builtin, CATALOG, FunctionRef};

#[derive(Subcommand)]
pub enum Command {
    /// Run a package's pipeline, as `run` does
    Render {
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        delivery: Delivery,
        #[command(flatten)]
        sandbox: Box<SandboxOptions>,
        #[command(flatten)]
        library: Box<LibraryOptions>,
        #[command(flatten)]
        ignored: Ignored,
    },
    /// Run one function, as `run --image` does
    Eval(Box<Eval>),
    /// Print a package as a ResourceList
    Source {
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// stdout (a ResourceList) or unwrap (plain YAML)
        #[arg(short, long, default_value = "stdout", value_parser = ["stdout", "unwrap"])]
        output: String,
        /// Add this file as the list's functionConfig
        #[arg(long, value_name = "FILE")]
        fn_config: Option<PathBuf>,
        #[arg(long, hide = true)]
        include_meta_resources: bool,
        #[arg(long, hide = true)]
        offline: bool,
    },
    /// Write the resources on standard input to a new folder
    Sink {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[arg(long, hide = true)]
        offline: bool,
    },
    /// Print a function's usage
    Doc {
        /// A built-in or a wasm image
        #[arg(short, long, value_name = "F")]
        image: String,
        #[command(flatten)]
        library: LibraryOptions,
    },
}

/// kpt's flags that mean nothing in a sandbox.
#[derive(Args)]
pub struct Ignored {
    #[arg(long, hide = true, action = clap::ArgAction::Append, num_args = 0..=1, require_equals = true)]
    #[arg(aliases = ["allow-alpha-wasm", "as-current-user"])]
    allow_exec: Vec<bool>,
}

#[derive(Args)]
pub struct Eval {
    /// Also add the function to the Kptfile's pipeline
    #[arg(short, long, requires = "role", conflicts_with_all = ["output", "check", "watch"])]
    save: bool,
    /// Where --save adds it
    #[arg(short = 't', long = "type", value_name = "TYPE", value_parser = ["mutator", "validator"])]
    role: Option<String>,
    #[arg(short = 'm', long, hide = true)]
    include_meta_resources: bool,
    #[command(flatten)]
    ignored: Ignored,
    #[command(flatten)]
    run: Run,
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::Render { folder, delivery, sandbox, library, .. } => {
                let folders = Vec::from_iter(folder);
                Run { folders, delivery, sandbox: *sandbox, library: *library, ..Run::default() }
                    .execute()
            }
            Self::Eval(eval) => eval.execute(),
            Self::Source { folder, output, fn_config, .. } => {
                let (folders, delivery) = (Vec::from_iter(folder), Delivery::to(output.into()));
                let run = Run { folders, delivery, ..Run::default() };
                run.perform(|| {
                    let output = match run.delivery.destination()? {
                        Output::ResourceList(_) => Output::ResourceList(
                            fn_config.as_deref().map(read_config).transpose()?.map(Box::new),
                        ),
                        output => output,
                    };
                    Ok(Task { work: Work::Nothing, output, save: None })
                })
            }
            Self::Sink { folder, .. } => {
                let output = Output::NewFolder(folder);
                Run { folders: vec!["-".into()], ..Run::default() }.perform(|| {
                    Ok(Task { work: Work::Nothing, output: output.clone(), save: None })
                })
            }
            Self::Doc { image, library } => Inspect { function: image, library }.print_usage(),
        }
    }
}

impl Eval {
    fn execute(&self) -> Result<Exit> {
        let run = &self.run;
        if run.function.image.is_none() && run.function.exec.is_none() {
            wrong_usage("`fn eval` needs --image or --exec");
        } else if self.save && (run.reads_stdin() || run.has_several_inputs()) {
            wrong_usage("--save changes a Kptfile, so it needs one folder");
        }
        run.perform(|| self.task())
    }

    fn task(&self) -> Result<Task> {
        let run = &self.run;
        if self.include_meta_resources {
            bail!(
                "--include-meta-resources is not needed, since Kptfiles and configs are always included; remove it"
            );
        }
        let output = match run.delivery.destination()? {
            Output::InPlace if run.reads_stdin() => Output::ResourceList(None),
            output => output,
        };
        let save = self.save.then(|| self.entry()).transpose()?;
        Ok(Task { work: run.work()?, output, save })
    }

    /// The step as the Kptfile must spell it, with paths from the package.
    fn entry(&self) -> Result<Save> {
        let role =
            if self.role.as_deref() == Some("validator") { Role::Validator } else { Role::Mutator };
        let Run { folders, function: options, library, .. } = &self.run;
        let package = folders.first().map_or(Path::new("."), PathBuf::as_path).canonicalize()?;
        let in_package = |path: &Path| {
            let outside = || {
                Error::new(format_args!(
                    "--save needs {} to be in the package; move it there",
                    path.display()
                ))
            };
            path_within(path, &package).ok_or_else(outside)
        };
        let mut function = Map::new();
        if let Some(image) = &options.image {
            let in_catalog = Builtin::named(image.split(':').next().unwrap_or(image))
                .is_some_and(Builtin::is_in_catalog);
            let prefix = library
                .image_prefix
                .as_deref()
                .or(in_catalog.then_some(CATALOG))
                .filter(|_| !image.contains('/'));
            let image = prefix.map_or_else(
                || image.clone(),
                |prefix| format!("{}/{image}", prefix.trim_end_matches('/')),
            );
            function.insert("image".into(), image.into());
            function.extend(options.tag.iter().map(|tag| ("tag".into(), tag.as_str().into())));
        } else if let Some(command) = &options.exec {
            let command = match FunctionRef::command(command, FunctionRef::PackageFile)? {
                (FunctionRef::PackageFile(path), args) => {
                    let path = format!("./{}", in_package(Path::new(&path))?);
                    shlex::try_join([&path].into_iter().chain(&args).map(String::as_str))
                        .map_err(Error::new)?
                }
                _ => command.clone(),
            };
            function.insert("exec".into(), command.into());
        }
        Ok(Save {
            role,
            function,
            config_path: options.fn_config.as_deref().map(in_package).transpose()?,
        })
    }
}
