//! A function once it is found, and once it is ready to run.

use std::sync::Arc;

use krmwasm_model::Metadata;
use krmwasm_sandbox::{Module, custom_section};

use super::Builtin;

/// The same for every module of one function, so that how one was declared cannot change what it does.
const PROGRAM_NAME: &str = "function";

/// What really ran for a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// A function in this binary.
    Builtin {
        /// As `krmwasm list` has it.
        name: &'static str,
        /// The catalog tag that it stood in for.
        version: Option<String>,
    },
    /// An image, with its digest.
    Image(String),
    /// A module's path.
    File(String),
}

/// A function that is found but not yet compiled.
pub struct Located {
    pub identity: Identity,
    pub code: Code,
    /// The first argument, and then the image's own.
    args: Vec<String>,
    env: Vec<(String, String)>,
}

impl Located {
    /// A bundle learns from its name which built-in it is to be, and which version.
    pub(super) fn builtin(builtin: &'static Builtin, version: Option<String>) -> Self {
        let name =
            [builtin.name].into_iter().chain(version.as_deref()).collect::<Vec<_>>().join(":");
        let identity = Identity::Builtin {
            name: builtin.name,
            version: version.or_else(|| builtin.metadata().versions.last().cloned()),
        };
        Self { identity, code: Code::Builtin(builtin), args: vec![name], env: Vec::new() }
    }

    pub(super) fn file(name: String, wasm: Arc<[u8]>) -> Self {
        let (identity, code) = (Identity::File(name), Code::Wasm(wasm));
        Self { identity, code, args: vec![PROGRAM_NAME.into()], env: Vec::new() }
    }

    pub(super) fn image(pulled: krmwasm_registry::Function) -> Self {
        Self {
            identity: Identity::Image(pulled.reference.to_string()),
            code: Code::Wasm(Arc::from(&*pulled.program.wasm)),
            args: [PROGRAM_NAME.to_owned()].into_iter().chain(pulled.program.args).collect(),
            env: pulled.program.env,
        }
    }

    pub(super) fn with_module(self, module: Module) -> Function {
        let Self { identity, code, args, env } = self;
        Function { identity, module, metadata: code.metadata(), args, env }
    }
}

pub enum Code {
    Builtin(&'static Builtin),
    Wasm(Arc<[u8]>),
}

impl Code {
    pub fn metadata(&self) -> Metadata {
        match self {
            Self::Builtin(builtin) => builtin.metadata().clone(),
            Self::Wasm(wasm) => {
                Metadata::parse(custom_section(wasm, Metadata::SECTION).unwrap_or_default())
            }
        }
    }
}

pub struct Function {
    pub identity: Identity,
    pub module: Module,
    pub metadata: Metadata,
    pub env: Vec<(String, String)>,
    args: Vec<String>,
}

impl Function {
    pub fn command_line(&self, step_args: &[String]) -> Vec<String> {
        [&self.args, step_args].concat()
    }
}
