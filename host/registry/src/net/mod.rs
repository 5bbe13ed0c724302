//! The OCI distribution protocol.
//!
//! The registry may be of an untrusted package's choosing, so every answer is bounded and every
//! address that it gives is checked.

mod address;
mod auth_file;
mod certificates;
mod clients;
mod credentials;
mod helper;
mod http;
mod login;
mod repository;
mod session;
mod tls;

use self::credentials::Keychain;
use self::http::Http;
pub use self::login::Access;
pub use self::repository::Repository;
use crate::Options;

/// What all of a client's requests share. It stays empty until one is made.
pub struct Network {
    http: Http,
    keychain: Keychain,
}

impl Network {
    pub fn new(options: &Options) -> Self {
        Self {
            http: Http::new(options),
            keychain: Keychain::new(options.credential_files.clone(), options.timeout),
        }
    }
}
