//! `--require-tracked`: a commit hook sees changes only in the files that Git already tracks.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use crate::error::{Error, Location, Result, bail};
use crate::report::Report;

/// Fails each run that leaves a file of its package which the next commit would lack.
pub fn require(reports: &mut [Report]) {
    for report in reports.iter_mut().filter(|report| !report.has_failed()) {
        report.error = check(report).err();
    }
}

fn check(report: &Report) -> Result<()> {
    let folder = Path::new(".").join(&report.root);
    // From the user's folder: a package could hold a repository whose config names programs.
    let mut git = Command::new("git");
    git.args(["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--"]);
    let answer = git.arg(&folder).output();
    let answer =
        answer.map_err(|error| Error::from(error).context("--require-tracked cannot run git"))?;
    if !answer.status.success() {
        bail!("--require-tracked: {}", String::from_utf8_lossy(&answer.stderr).trim());
    }
    let listed = String::from_utf8_lossy(&answer.stdout);
    let real = |path: &Path| path.canonicalize().ok();
    let untracked: HashSet<_> =
        listed.split_terminator('\0').filter_map(|path| real(path.as_ref())).collect();
    let mut files: Vec<_> = report.files.iter().filter(|_| !untracked.is_empty()).collect();
    files.dedup();
    files.retain(|file| real(&folder.join(file)).is_some_and(|file| untracked.contains(&file)));
    Error::unless_none(files.into_iter().map(|file| {
        Location::in_package(file)
            .error("Git does not track this file; `git add` it, or list it in .gitignore")
    }))
}
