use crate::Limit;

const HOW_TO_BUILD: &str = "build it for WASI preview 1, with \
    `cargo build --release --target wasm32-wasip1` or `GOOS=wasip1 GOARCH=wasm go build`";

/// Why a module cannot run. Each message reads well after the module's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("this is a native program, and only WebAssembly runs in the sandbox; {HOW_TO_BUILD}")]
    NativeProgram,
    #[error(
        "this is a script, and only WebAssembly runs in the sandbox; \
         rewrite it as a program and {HOW_TO_BUILD}"
    )]
    Script,
    #[error("this is a Git LFS pointer instead of the module; run `git lfs pull`")]
    LfsPointer,
    #[error("this is not a WebAssembly module; {HOW_TO_BUILD}")]
    NotWasm,
    #[error("this is a WebAssembly component (wasip2 or later), not a module; {HOW_TO_BUILD}")]
    Component,
    #[error(
        "this module was built with `GOOS=js` and needs JavaScript; \
         build it with `GOOS=wasip1 GOARCH=wasm go build`"
    )]
    GoJs,
    #[error(
        "this module was built with wasm-bindgen and needs JavaScript; build a program \
         with `fn main`, using `cargo build --release --target wasm32-wasip1`"
    )]
    WasmBindgen,
    #[error(
        "this module has no `_start` function, so it is a library or was built for \
         `wasm32-unknown-unknown`; give it a `main` and {HOW_TO_BUILD}"
    )]
    NoStart,
    #[error("this module does not export its `memory`; {HOW_TO_BUILD}")]
    NoMemory,
    #[error(
        "this module imports {name:?} from {module:?}, which is not part of WASI preview 1; \
         remove the code that needs it and {HOW_TO_BUILD}"
    )]
    MissingImport { module: String, name: String },
    #[error("this module is damaged or uses an unsupported feature ({0}); {HOW_TO_BUILD}")]
    Invalid(String),
    #[error("this module {0}")]
    OverLimit(Limit),
    #[error("this module was not compiled, since another one {0}")]
    CompilerBusy(Limit),
    #[error("the WebAssembly engine failed: {0}")]
    Engine(String),
}

impl LoadError {
    /// Whether the same module might load another time, or under other limits.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::OverLimit(_) | Self::CompilerBusy(_) | Self::Engine(_))
    }

    pub(crate) fn invalid(cause: impl std::fmt::Display) -> Self {
        Self::Invalid(format!("{cause:#}"))
    }

    pub(crate) fn engine(cause: impl std::fmt::Display) -> Self {
        Self::Engine(format!("{cause:#}"))
    }
}
