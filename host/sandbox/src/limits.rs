//! The caps on a module and on one run of it.

use std::fmt;
use std::time::Duration;

const MIB: u64 = 1 << 20;

/// What a module may use. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Wall time of one run, and separately of one compilation.
    pub time: Duration,
    pub memory: u64,
    pub stdout: u64,
    pub stderr: u64,
    /// Elements in all tables together.
    pub table_elements: u64,
    pub open_files: u64,
    /// Total size of the distinct files that one run reads.
    pub file_data: u64,
    pub module_size: u64,
    /// What the compiler may need to track one function's locals.
    pub compiler_memory: u64,
}

impl Limits {
    pub const DEFAULT_TIME: Duration = Duration::from_secs(60);
    pub const DEFAULT_MEMORY: u64 = 2048 * MIB;

    /// Derives every other cap from `memory`, so that one option raises them all.
    pub fn new(time: Duration, memory: u64) -> Self {
        // Asking for little memory must not lock out ordinary modules.
        let scale = memory.max(Self::DEFAULT_MEMORY);
        Self {
            time,
            memory,
            stdout: memory / 4,
            stderr: scale / 128,
            table_elements: scale / 2048,
            open_files: scale / (2 * MIB),
            file_data: memory,
            module_size: scale / 8,
            compiler_memory: scale / 4,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(Self::DEFAULT_TIME, Self::DEFAULT_MEMORY)
    }
}

/// A cap that was passed, with its value. The message reads well after the function's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(Duration),
    Memory(u64),
    Stdout(u64),
    Stderr(u64),
    TableElements(u64),
    OpenFiles(u64),
    FileData(u64),
    ModuleSize(u64),
    CompileTime(Duration),
    CompilerMemory(u64),
    /// The deadline of a [`Stop`](crate::Stop).
    RunTime(Duration),
    Cancelled,
}

impl std::error::Error for Limit {}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mib = |bytes: u64| format!("{} MiB", bytes as f64 / MIB as f64);
        let (name, value) = match *self {
            Self::Time(time) => ("time", format!("{time:?}")),
            Self::Memory(bytes) => ("memory", mib(bytes)),
            Self::Stdout(bytes) => ("stdout", mib(bytes)),
            Self::Stderr(bytes) => ("stderr", mib(bytes)),
            Self::TableElements(count) => ("table", format!("{count} elements")),
            Self::OpenFiles(count) => ("open files", count.to_string()),
            Self::FileData(bytes) => ("file reading", mib(bytes)),
            Self::ModuleSize(bytes) => ("module size", mib(bytes)),
            Self::CompileTime(time) => ("compile time", format!("{time:?}")),
            Self::CompilerMemory(bytes) => ("compiler memory", mib(bytes)),
            Self::RunTime(time) => ("whole run's time", format!("{time:?}")),
            Self::Cancelled => return f.write_str("was cancelled"),
        };
        write!(f, "exceeded the {name} limit of {value}; raise it with ")?;
        match self {
            Self::Time(_) | Self::CompileTime(_) => f.write_str("--timeout SECONDS"),
            Self::RunTime(_) => f.write_str("--run-timeout SECONDS"),
            Self::Memory(_) | Self::Stdout(_) | Self::FileData(_) => {
                f.write_str("--max-memory MIB")
            }
            _ => write!(f, "a --max-memory above {}", Limits::DEFAULT_MEMORY / MIB),
        }
    }
}

/// Ends a run that grows too far. A refused `memory.grow` would instead surface as whatever
/// the guest's allocator prints, which names no limit.
pub(crate) struct Growth {
    limits: Limits,
    table_elements: u64,
}

impl Growth {
    pub fn new(limits: Limits) -> Self {
        Self { limits, table_elements: 0 }
    }
}

impl wasmtime::ResourceLimiter for Growth {
    fn memory_growing(
        &mut self,
        _current: usize,
        desired: usize,
        declared_maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if declared_maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        if desired as u64 > self.limits.memory {
            return Err(Limit::Memory(self.limits.memory).into());
        }
        Ok(true)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        declared_maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if declared_maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.table_elements += desired.saturating_sub(current) as u64;
        if self.table_elements > self.limits.table_elements {
            return Err(Limit::TableElements(self.limits.table_elements).into());
        }
        Ok(true)
    }
}
