//! Calls to one registry, logging in when it asks.

use reqwest::blocking::Response;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use reqwest::{StatusCode, Url};

use super::credentials::Identity;
use super::http::{self, Call};
use super::{Access, Network, address, login};
use crate::oci::Failures;
use crate::reference::DOCKER_HUB;
use crate::{Error, ErrorKind, Reference, Result, limits};

pub struct Session<'a> {
    network: &'a Network,
    reference: Reference,
    scope: String,
    /// The repository's API root. Its origin is the only one that gets `authorization`.
    base: Url,
    authorization: Option<HeaderValue>,
}

impl<'a> Session<'a> {
    pub fn new(network: &'a Network, reference: &Reference, access: Access) -> Result<Self> {
        let (registry, repository) = (reference.registry(), reference.repository());
        let host = if registry == DOCKER_HUB { address::DOCKER_HUB_API } else { registry };
        let root = |scheme| {
            Url::parse(&format!("{scheme}://{host}/v2/{repository}/")).map_err(|error| {
                ErrorKind::Invalid.error(format!("`{registry}` is not a host: {error}"))
            })
        };
        let (secure, plain) = (root("https")?, root("http")?);
        Ok(Self {
            network,
            reference: reference.clone(),
            scope: access.scope(repository),
            base: if network.http.starts_plain(&secure, &plain)? { plain } else { secure },
            authorization: None,
        })
    }

    pub fn url(&self, path: &str) -> Result<Url> {
        self.network.http.follow(&self.base, path)
    }

    /// Any answer but a success is an error; `what` names the thing in its message.
    pub fn send(&mut self, mut call: Call, what: &str) -> Result<Response> {
        let mut response = self.send_as_is(&call)?;
        if self.wants_tls(&response)
            && call.url.set_scheme("https").and(self.base.set_scheme("https")).is_ok()
        {
            response = self.send_as_is(&call)?;
        }
        if response.status() == StatusCode::UNAUTHORIZED && self.is_registry(response.url()) {
            let identity = self.network.keychain.identity(&self.reference);
            self.authorization =
                login::answer(&self.network.http, &response, &identity, &self.scope)?;
            if self.authorization.is_some() {
                response = self.send_as_is(&call)?;
            }
        }
        if response.status() == StatusCode::UNAUTHORIZED && !self.is_registry(response.url()) {
            let http = &self.network.http;
            if let Some(token) = login::answer_anonymously(http, &response, &self.scope)? {
                call.url = response.url().clone();
                response = http.send(call.header(AUTHORIZATION, token))?;
            }
        }
        if response.status().is_success() {
            Ok(response)
        } else {
            Err(self.failure(response, what))
        }
    }

    fn send_as_is(&self, call: &Call) -> Result<Response> {
        let mut call = call.clone();
        if let Some(authorization) =
            self.authorization.as_ref().filter(|_| self.is_registry(&call.url))
        {
            call.headers.insert(AUTHORIZATION, authorization.clone());
        }
        self.network.http.send(call)
    }

    fn is_registry(&self, url: &Url) -> bool {
        url.origin() == self.base.origin()
    }

    /// A TLS server answers plain HTTP with a 400 that, unlike a registry's own, is not JSON.
    fn wants_tls(&self, response: &Response) -> bool {
        let is_json =
            http::header(response, CONTENT_TYPE).is_some_and(|kind| kind.contains("json"));
        response.status() == StatusCode::BAD_REQUEST
            && !is_json
            && self.base.scheme() == "http"
            && self.is_registry(response.url())
    }

    fn failure(&self, response: Response, what: &str) -> Error {
        let (status, registry, host) =
            (response.status(), self.reference.registry(), address::host(response.url()));
        match status {
            StatusCode::NOT_FOUND => {
                ErrorKind::NotFound.error(format!("{host} has no such {what}; check the name"))
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN
                if self.is_registry(response.url()) =>
            {
                let identity = self.network.keychain.identity(&self.reference);
                let reason = match &identity {
                    Identity::Known(_) => "the saved login is wrong or lacks the right",
                    Identity::Anonymous { reason } => reason,
                };
                ErrorKind::Denied.error(format!(
                    "{registry} denied access: {reason}. Check the name, or run `docker login {registry}`"
                ))
            }
            _ => {
                // Only the standard code is shown: free text could echo the request's credentials.
                let body =
                    self.network.http.read(response, limits::ERROR_BODY, 0).unwrap_or_default();
                let errors =
                    serde_json::from_slice(&body).map(|failures: Failures| failures.errors);
                let code =
                    errors.iter().flatten().next().map(|error| format!(" ({:?})", error.code));
                ErrorKind::Invalid.error(format!(
                    "{host} answered {status}{} for the {what}",
                    code.unwrap_or_default()
                ))
            }
        }
    }
}
