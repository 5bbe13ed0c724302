//! Times krmwasm on generated packages, checks every output, and prints Markdown tables.
//!
//! `krmwasm-bench [peers] [builds] [scale] [exec] [functions] [interfaces] [shapes]`; with no argument, all of them.
//! It builds the release binary first, unless `KRMWASM` names one.

mod builds;
mod check;
mod exec;
mod measure;
mod packages;
mod peers;
mod wide;

use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The binary under test, and a folder for its cache and the packages.
pub struct Bench {
    binary: PathBuf,
    scratch: tempfile::TempDir,
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn succeed(command: &mut Command) -> Result<()> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [first, command @ ..] = &args[..]
        && first == measure::AS_PARENT
    {
        return measure::as_parent(command);
    }
    let binary = match std::env::var_os("KRMWASM") {
        Some(binary) => PathBuf::from(binary),
        None => {
            succeed(
                Command::new(env!("CARGO"))
                    .args(["build", "--release", "--locked", "--bin=krmwasm"])
                    .current_dir(repository()),
            )?;
            std::env::current_exe()?.with_file_name("../release/krmwasm")
        }
    };
    let bench = Bench { binary: binary.canonicalize()?, scratch: tempfile::tempdir()? };
    type Table = fn(&Bench) -> Result<()>;
    let tables: [(&str, Table); 7] = [
        ("peers", peers::table),
        ("builds", builds::table),
        ("scale", wide::scale),
        ("exec", exec::table),
        ("functions", wide::functions),
        ("interfaces", wide::interfaces),
        ("shapes", wide::shapes),
    ];
    if let Some(unknown) = args.iter().find(|arg| tables.iter().all(|table| table.0 != *arg)) {
        return Err(format!("there is no table {unknown:?}").into());
    }
    for (name, table) in
        tables.into_iter().filter(|table| args.is_empty() || args.iter().any(|arg| arg == table.0))
    {
        println!("\n## {name}\n");
        table(&bench)?;
    }
    Ok(())
}
