//! One HTTP client for each way of reaching a host, made on first use.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::{Url, redirect};

use super::address::{self, is_listed, is_loopback};
use super::certificates::Certificates;
use super::tls;
use crate::{ErrorKind, Host, Options, Result};

#[derive(PartialEq, Eq, Hash)]
struct Route {
    is_local: bool,
    security: Security,
}

#[derive(PartialEq, Eq, Hash)]
enum Security {
    Plain,
    System,
    /// The folders are one host's, so no other is shown its client certificate.
    Own {
        folders: Vec<PathBuf>,
        is_insecure: bool,
    },
}

pub struct Clients {
    pub insecure: Vec<Host>,
    certificate_folders: Vec<PathBuf>,
    timeout: Duration,
    made: Mutex<HashMap<Route, Client>>,
}

impl Clients {
    pub fn new(options: &Options) -> Self {
        Self {
            insecure: options.insecure_registries.clone(),
            certificate_folders: options.certificate_folders.clone(),
            timeout: options.timeout,
            made: Mutex::default(),
        }
    }

    pub fn get(&self, url: &Url) -> Result<Client> {
        let route = Route { is_local: is_loopback(url), security: self.security(url) };
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = made.get(&route) {
            return Ok(client.clone());
        }
        let client = self.make(&route)?;
        made.insert(route, client.clone());
        Ok(client)
    }

    fn security(&self, url: &Url) -> Security {
        let is_insecure = is_listed(url, &self.insecure);
        if url.scheme() == "http" && (is_insecure || is_loopback(url)) {
            return Security::Plain;
        }
        let mut folders = Vec::new();
        for parent in &self.certificate_folders {
            for name in address::names(url) {
                // Windows has no colons in names, so Docker leaves them out there.
                let name = if cfg!(windows) { name.replace(':', "") } else { name };
                folders.extend(Some(parent.join(name)).filter(|folder| folder.is_dir()));
            }
        }
        if folders.is_empty() && !is_insecure {
            return Security::System;
        }
        Security::Own { folders, is_insecure }
    }

    fn make(&self, route: &Route) -> Result<Client> {
        // This fails only if a provider is installed already.
        let _ = tls::provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("krmwasm/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .https_only(route.security != Security::Plain)
            .timeout(self.timeout);
        if route.is_local {
            builder = builder.no_proxy();
        }
        builder = match &route.security {
            Security::Plain => builder.tls_certs_only([]),
            Security::System => builder,
            Security::Own { folders, is_insecure } => {
                let config = tls::config(Certificates::read(folders)?, *is_insecure);
                builder.tls_backend_preconfigured(config.map_err(|error| {
                    ErrorKind::Invalid
                        .error(format!("the certificates in {folders:?} cannot be used: {error}"))
                })?)
            }
        };
        builder.build().map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            ErrorKind::Insecure.error(format!(
                "TLS cannot be set up: {cause}; install the system's CA certificates"
            ))
        })
    }
}
