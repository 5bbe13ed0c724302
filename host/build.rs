//! Compiles the built-in functions to wasm, then to native code, and lists them for embedding.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use flate2::Compression;
use flate2::bufread::DeflateEncoder;
use krmwasm_sandbox::Description;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const WASM_TARGET: &str = "wasm32-wasip1";
/// The programs in `functions/bundles`.
const BUNDLES: [&str; 2] = ["small", "large"];

fn main() -> Result<()> {
    for input in ["../functions", "../guest-sdk", "../Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let workspace =
        Path::new(&env::var("CARGO_MANIFEST_DIR")?).parent().ok_or("no workspace")?.to_owned();
    install_wasm_target()?;
    let modules = build_wasm(&workspace, &out)?;
    // For the tests, which also run the built-ins as anyone's module.
    println!("cargo::rustc-env=KRMWASM_BUNDLES={}", modules.display());
    let (mut source, mut builtins) = (String::new(), BTreeMap::new());
    for name in BUNDLES {
        let wasm = fs::read(modules.join(format!("{name}.wasm")))?;
        let constant = name.to_uppercase();
        writeln!(source, "static {constant}: Bundle = {};", bundle(name, &wasm, &out)?)?;
        for (name, section) in functions(&wasm)? {
            let fields = format!("name: {name:?}, bundle: &{constant}, section: {section:?}");
            builtins.insert(
                name.to_owned(),
                format!("Builtin {{ {fields}, metadata: OnceLock::new() }},"),
            );
        }
    }
    let (count, table) = (builtins.len(), builtins.into_values().collect::<String>());
    writeln!(source, "static BUILTINS: [Builtin; {count}] = [{table}];")?;
    write_if_changed(&out.join("builtins.rs"), source.as_bytes())
}

fn install_wasm_target() -> Result<()> {
    let mut query = Command::new(env::var("RUSTC")?);
    let libraries =
        query.args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?.stdout;
    let is_installed = Path::new(String::from_utf8(libraries)?.trim()).exists();
    let mut install = Command::new("rustup");
    if is_installed
        || install.args(["target", "add", WASM_TARGET]).status().is_ok_and(|s| s.success())
    {
        return Ok(());
    }
    Err(format!(
        "the built-in functions need Rust's {WASM_TARGET} target; install it and build again"
    )
    .into())
}

/// Returns the folder that holds the modules.
fn build_wasm(workspace: &Path, out: &Path) -> Result<PathBuf> {
    // Beside the profiles' folders, so that `build`, `test` and `clippy` share the work. The outer
    // build holds the lock on its own folder.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("guests");
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).unwrap_or_default();
    // The user's flags are for the host, and machine paths would make digests differ.
    let flags = [
        "-Ctarget-feature=+simd128".to_owned(),
        format!("--remap-path-prefix={}=cargo", cargo_home.display()),
    ];
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .current_dir(workspace)
        .args(["build", "--locked", "--package=krmwasm-bundles", "--profile=guest"])
        .args(["--target", WASM_TARGET])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    if !cargo.status()?.success() {
        return Err("the built-in functions did not compile".into());
    }
    Ok(target_dir.join(WASM_TARGET).join("guest"))
}

/// Precompiles a module unless that is already done, and returns its `Bundle` as Rust source.
fn bundle(name: &str, wasm: &[u8], out: &Path) -> Result<String> {
    let Description { imports, size, digest } = krmwasm_sandbox::describe(wasm)?;
    let compiler = fs::metadata(env::current_exe()?)?.modified()?;
    let (native, origin) = (out.join(format!("{name}.cwasm")), out.join(format!("{name}.origin")));
    let wanted = format!("{digest} {compiler:?}");
    if fs::read_to_string(&origin).ok().as_ref() != Some(&wanted) {
        fs::write(&origin, "")?;
        fs::write(&native, krmwasm_sandbox::precompile(wasm, &env::var("TARGET")?)?)?;
        let mut packed = Vec::new();
        DeflateEncoder::new(wasm, Compression::best()).read_to_end(&mut packed)?;
        fs::write(out.join(format!("{name}.deflate")), packed)?;
        fs::write(&origin, wanted)?;
    }
    let imports: Vec<_> = imports.iter().map(|import| (&import.module, &import.name)).collect();
    let code = format!("krmwasm_sandbox::embed!(concat!(env!(\"OUT_DIR\"), \"/{name}.cwasm\"))");
    let packed = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}.deflate\"))");
    let facts = format!("size: {size}, digest: {digest:?}, imports: &{imports:?}");
    Ok(format!("Bundle {{ {facts}, code: {code}, packed: {packed} }}"))
}

/// Each function's name and metadata. The linker has joined their custom sections.
fn functions(wasm: &[u8]) -> Result<Vec<(&str, &str)>> {
    let sections = krmwasm_sandbox::custom_section(wasm, "krmwasm").ok_or("no metadata")?;
    let sections = std::str::from_utf8(sections)?.split("name\0krmwasm-function-");
    Ok(sections.filter_map(|section| section.split_once('\0')).collect())
}

fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).ok().as_deref() != Some(bytes) {
        fs::write(path, bytes)?;
    }
    Ok(())
}
