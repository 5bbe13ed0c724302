use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use crate::{Error, ErrorKind, Host, Mirror, Request, Result};

#[derive(Clone)]
pub struct Options {
    /// The store's folder. It is created on first use and may be unwritable. Without one, nothing
    /// is kept.
    pub store: Option<PathBuf>,
    pub pull_policy: PullPolicy,
    /// Forbids the network whatever the policy, for pushes too.
    pub offline: bool,
    /// Docker-style config files, searched in order; see [`crate::credential_files`].
    pub credential_files: Vec<PathBuf>,
    /// `certs.d` folders, each with a subfolder per host; see [`crate::certificate_folders`].
    pub certificate_folders: Vec<PathBuf>,
    /// Hosts whose certificates are not checked, and that may speak plain HTTP.
    pub insecure_registries: Vec<Host>,
    /// Where pulls go instead. Results, locks and the store keep the original name.
    pub mirrors: Vec<Mirror>,
    /// How long a registry or a credential helper may stay silent.
    pub timeout: Duration,
    /// The pause before the first retry. It doubles each time.
    pub retry_delay: Duration,
    /// Called from several threads, and only when the network is used.
    pub progress: Option<ProgressFn>,
}

pub type ProgressFn = Arc<dyn Fn(Progress) + Send + Sync>;

impl Options {
    pub fn new(store: Option<PathBuf>) -> Self {
        Self {
            store,
            pull_policy: PullPolicy::default(),
            offline: false,
            credential_files: Vec::new(),
            certificate_folders: Vec::new(),
            insecure_registries: Vec::new(),
            mirrors: Vec::new(),
            timeout: Duration::from_secs(30),
            retry_delay: Duration::from_millis(250),
            progress: None,
        }
    }

    pub(crate) fn report(&self, event: Progress) {
        if let Some(progress) = &self.progress {
            progress(event);
        }
    }
}

/// One pull's events. `Finished` follows every `Started`, after a failure too.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Started {
        request: &'a Request,
    },
    /// Bytes of layers so far. A retry makes `done` fall back.
    Received {
        request: &'a Request,
        done: u64,
        total: u64,
    },
    Finished {
        request: &'a Request,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PullPolicy {
    /// Ask the registry what a tag means now. Content that is stored is not fetched again.
    Always,
    #[default]
    IfNotPresent,
    Never,
}

impl FromStr for PullPolicy {
    type Err = Error;

    /// Takes kpt's spelling (`IfNotPresent`) as well as `if-not-present`.
    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "always" => Ok(Self::Always),
            "ifnotpresent" | "if-not-present" => Ok(Self::IfNotPresent),
            "never" => Ok(Self::Never),
            _ => Err(ErrorKind::Invalid.error(format!(
                "`{text}` is not a pull policy: use always, if-not-present or never"
            ))),
        }
    }
}
