//! Rules about names and paths that need no disk.

use crate::limits::{MAX_DEPTH, MAX_NAME, MAX_PATH};
use crate::{PathProblem, Result};

/// The folder that holds a commit's journal and staged files.
pub(crate) const STAGING: &str = ".krmwasm-commit";
/// Starts the name of an output file or folder until it is whole.
pub(crate) const TEMPORARY: &str = ".krmwasm-tmp-";

/// Normalises an untrusted path to a file, or says why nothing may be written there.
pub fn check_path(path: &str) -> Result<String> {
    normalise(path).map_err(|problem| problem.at(path))
}

fn normalise(path: &str) -> Result<String, PathProblem> {
    if path.len() > MAX_PATH {
        return Err(PathProblem::TooLong);
    }
    if path.starts_with('/') || starts_with_drive(path) {
        return Err(PathProblem::Absolute);
    }
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop().ok_or(PathProblem::Leaves)?),
            _ => {
                check_name(name)?;
                names.push(name);
            }
        }
    }
    if matches!(split(path).1, "" | "." | "..") {
        return Err(PathProblem::Empty);
    }
    if names.len() > MAX_DEPTH + 1 {
        return Err(PathProblem::TooDeep);
    }
    let normal = names.join("/");
    if starts_with_drive(&normal) {
        return Err(PathProblem::Absolute);
    }
    Ok(normal)
}

fn check_name(name: &str) -> Result<(), PathProblem> {
    if name.len() > MAX_NAME {
        Err(PathProblem::TooLong)
    } else if name.contains('\\') {
        Err(PathProblem::Backslash)
    } else if name.contains(char::is_control) {
        Err(PathProblem::ControlCharacter)
    } else if let Some(problem) = off_limits(name) {
        Err(problem)
    } else if cfg!(windows) && (name.contains(':') || name.ends_with(['.', ' '])) {
        // Elsewhere colons are ordinary, and common in names made from RBAC resources.
        Err(PathProblem::NotOnWindows)
    } else {
        Ok(())
    }
}

fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Whether some file system takes `name` for `.git` or for one of this crate's own files.
pub(crate) fn off_limits(name: &str) -> Option<PathProblem> {
    if name.is_ascii() && !name.starts_with('.') && !name.contains('~') {
        return None;
    }
    // NTFS reads `name:stream` as `name`, drops final dots and spaces, and has 8.3 short names.
    let folded = fold(name.split(':').next().unwrap_or(name));
    match folded.trim_end_matches(['.', ' ']) {
        ".git" | "git~1" => Some(PathProblem::Git),
        STAGING | "krmwas~1" => Some(PathProblem::Reserved),
        other => other.starts_with(TEMPORARY).then_some(PathProblem::Reserved),
    }
}

/// Gives the same text for names that a case-insensitive file system takes as one.
pub(crate) fn fold(name: &str) -> String {
    let ignored_by_hfs = |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    name.to_uppercase().to_lowercase().replace(ignored_by_hfs, "")
}

/// Splits a path into its folder and its last name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

/// The folders above a path, outermost first: `a` and `a/b` for `a/b/c`.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
