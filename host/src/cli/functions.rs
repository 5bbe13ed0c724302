//! `list`, `inspect` and `fn doc`.

use std::collections::BTreeSet;

use clap::Args;

use super::options::LibraryOptions;
use super::{Exit, console};
use crate::error::{Error, Result};
use crate::report::escape;
use crate::resolve::{Builtin, Code, FunctionRef, Identity, Located, Resolver, minor_versions};

pub fn list() -> Result<Exit> {
    let width = Builtin::all().map(|builtin| builtin.name.len()).max().unwrap_or(0);
    let mut out = String::new();
    for builtin in Builtin::all() {
        let metadata = builtin.metadata();
        out += &format!("{:width$}  {}\n", builtin.name, metadata.description);
        if !metadata.versions.is_empty() {
            out += &format!("{:width$}  tags: {}\n", "", minor_versions(&metadata.versions));
        }
    }
    console::out(out).map(|()| Exit::Success)
}

#[derive(Args)]
pub struct Inspect {
    /// A built-in, a wasm image or a .wasm file
    #[arg(value_name = "F")]
    pub function: String,
    #[command(flatten)]
    pub library: LibraryOptions,
}

impl Inspect {
    fn locate(&self) -> Result<Located> {
        Resolver::new(&self.library.engine().library, None, self.library.stop())
            .locate("", &FunctionRef::from_user(&self.function))
    }

    pub fn print_usage(&self) -> Result<Exit> {
        let metadata = self.locate()?.code.metadata();
        if metadata.description.is_empty() && metadata.usage.is_empty() {
            return Err(Error::new(format_args!(
                "{} has no usage inside it; ask its author",
                self.function
            )));
        }
        print(&format!("{}\n\n{}", metadata.description, metadata.usage))
    }

    pub fn execute(&self) -> Result<Exit> {
        let Located { identity, code, .. } = self.locate()?;
        let (size, digest, imports): (_, _, BTreeSet<_>) = match &code {
            Code::Builtin(builtin) => (
                builtin.bundle.size,
                builtin.bundle.digest.to_owned(),
                builtin.bundle.imports.iter().map(|(m, n)| import(m, n)).collect(),
            ),
            Code::Wasm(wasm) => {
                let module = krmwasm_sandbox::describe(wasm)
                    .map_err(|error| Error::from(error).context(&self.function))?;
                (
                    module.size,
                    module.digest,
                    module.imports.iter().map(|i| import(&i.module, &i.name)).collect(),
                )
            }
        };
        let metadata = code.metadata();
        let source = match identity {
            Identity::Builtin { name, .. } => format!("{name}, built in"),
            Identity::Image(name) | Identity::File(name) => name,
        };
        let rows = [
            ("Function", source),
            ("Description", metadata.description),
            ("Tags", minor_versions(&metadata.versions)),
            ("Config kinds", metadata.config_kinds.join(", ")),
            ("Needs", if metadata.require_openapi { "OpenAPI schemas" } else { "" }.into()),
            ("Size", format!("{size} bytes")),
            ("Digest", digest),
            ("Imports", Vec::from_iter(imports).join(", ")),
        ];
        let mut out: String = rows
            .iter()
            .filter(|row| !row.1.is_empty())
            .map(|(name, value)| format!("{name:13} {value}\n"))
            .collect();
        for (title, text) in [("Config schema", metadata.config_schema), ("Usage", metadata.usage)]
        {
            if !text.is_empty() {
                out += &format!("\n{title}\n\n{}\n", text.trim_end());
            }
        }
        print(&out)
    }
}

fn import(module: &str, name: &str) -> String {
    if module == "wasi_snapshot_preview1" { name.into() } else { format!("{module}::{name}") }
}

fn print(text: &str) -> Result<Exit> {
    console::out(
        text.trim_end().lines().map(|line| escape::terminal(line) + "\n").collect::<String>(),
    )
    .map(|()| Exit::Success)
}
