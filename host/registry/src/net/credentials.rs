//! Finds the user's login for a repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::auth_file::{AuthFile, Credential, Saved};
use super::helper::{self, Answer};
use crate::Reference;

pub enum Identity {
    Known(Credential),
    /// Public images still work. The reason is shown only if the registry refuses.
    Anonymous {
        reason: String,
    },
}

/// It is consulted only when a registry has asked for a login.
pub struct Keychain {
    files: Vec<PathBuf>,
    timeout: Duration,
    /// By helper and server.
    answers: Mutex<HashMap<(String, String), Answer>>,
}

impl Keychain {
    pub fn new(files: Vec<PathBuf>, timeout: Duration) -> Self {
        Self { files, timeout, answers: Mutex::default() }
    }

    pub fn identity(&self, reference: &Reference) -> Identity {
        let mut reason = String::from("no login is saved for it");
        for file in &self.files {
            match self.look_up(file, reference) {
                Ok(Some(credential)) => return Identity::Known(credential),
                Ok(None) => {}
                Err(problem) => reason = format!("{} gave no login, as {problem}", file.display()),
            }
        }
        Identity::Anonymous { reason }
    }

    fn look_up(&self, file: &Path, reference: &Reference) -> Answer {
        match AuthFile::read(file)?.saved(reference)? {
            None => Ok(None),
            Some(Saved::Inline(credential)) => Ok(Some(credential)),
            Some(Saved::InHelper { helper, server }) => {
                // Held throughout, so that parallel pulls cause one unlock prompt and not several.
                let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
                let ask =
                    |(helper, server): &(String, String)| helper::ask(helper, server, self.timeout);
                answers.entry((helper, server)).or_insert_with_key(ask).clone()
            }
        }
    }
}
