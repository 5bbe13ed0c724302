use std::str::FromStr;

use crate::reference::is_registry;
use crate::{Error, ErrorKind, Result};

/// `HOST[:PORT]`. Without a port it means the standard ones, 443 and 80.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host(String);

impl Host {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if is_registry(text) {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        Err(ErrorKind::Invalid.error(
            "give a host name with an optional port and nothing else, as in `registry.internal:5000`",
        ))
    }
}
