//! Saves all that a function can observe in one step, and loads it again.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use krmwasm_sandbox::{Invocation, Mount};
use serde::{Deserialize, Serialize};

use super::{at, tree};
use crate::error::{Location, Result};

const STDIN: &str = "input.yaml";
const INVOCATION: &str = "invocation.json";
const MOUNTS: &str = "mounts";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    args: Vec<String>,
    env: Vec<(String, String)>,
    /// Where the guest sees `mounts/0`, `mounts/1` and so on.
    mounts: Vec<String>,
}

/// Returns a new temporary folder. An input may hold Secrets, so only its owner can enter it, and
/// it is away from the package and its repository.
pub fn save(invocation: &Invocation) -> Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("krmwasm-input-").tempdir()?;
    let saved = Saved {
        args: invocation.args.clone(),
        env: invocation.env.clone(),
        mounts: invocation.mounts.iter().map(|mount| mount.guest_path.clone()).collect(),
    };
    let [stdin, description, mounts] =
        [STDIN, INVOCATION, MOUNTS].map(|name| folder.path().join(name));
    fs::write(&stdin, &*invocation.stdin).map_err(at(&stdin))?;
    fs::write(&description, serde_json::to_string_pretty(&saved)? + "\n")
        .map_err(at(&description))?;
    fs::create_dir(&mounts).map_err(at(&mounts))?;
    for (index, mount) in invocation.mounts.iter().enumerate() {
        tree::copy(&*mount.tree, &mount.root, &mounts.join(index.to_string()))?;
    }
    Ok(folder.keep())
}

/// `call` gives the limits, and the program's name, which picks a built-in from its module.
pub fn load(folder: &Path, call: Invocation) -> Result<Invocation> {
    // Through a snapshot, so that a folder from someone else shows nothing outside itself.
    let view = Arc::new(tree::open(folder)?);
    let read = |name: &str| {
        view.snapshot.read(name).map_err(|error| {
            let place = Location::given(folder.display());
            place.error(error).hint("name a folder that --save-input made")
        })
    };
    let Saved { mut args, env, mounts } = serde_json::from_slice(&read(INVOCATION)?)
        .map_err(|error| Location::given(folder.join(INVOCATION).display()).error(error))?;
    let mount = |(index, guest_path)| Mount {
        guest_path,
        tree: view.clone(),
        root: format!("{MOUNTS}/{index}"),
    };
    let mounts = mounts.into_iter().enumerate().map(mount).collect();
    if let (Some(saved), Some(name)) = (args.first_mut(), call.args.first()) {
        // A built-in stays the version that was saved, unless one is asked for.
        let end = saved.find(':').filter(|_| !name.contains(':'));
        saved.replace_range(..end.unwrap_or(saved.len()), name);
    }
    Ok(Invocation { args, env, stdin: read(STDIN)?.to_vec().into(), mounts, ..call })
}
