//! HTTP with this crate's rules for TLS, redirects, time-outs and retries.

use std::error::Error as StdError;
use std::io::{self, Read};
use std::time::{Duration, Instant};
use std::{iter, thread};

use bytes::Bytes;
use reqwest::blocking::Response;
use reqwest::header::{
    AUTHORIZATION, CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, LOCATION, RETRY_AFTER,
};
use reqwest::{Method, StatusCode, Url};

use super::address::{self, host, is_listed, is_loopback};
use super::clients::Clients;
use crate::limits::{self, Limit};
use crate::{Error, ErrorKind, Options, Result};

const RETRIES: u32 = 3;
/// A whole transfer may take this many time-outs, which ends one that only trickles.
const TRANSFER_TIMEOUTS: u32 = 20;

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Call {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: Bytes::new() }
    }

    pub fn header(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.headers.insert(name, value);
        self
    }
}

pub struct Http {
    timeout: Duration,
    retry_delay: Duration,
    clients: Clients,
}

impl Http {
    pub fn new(options: &Options) -> Self {
        Self {
            timeout: options.timeout,
            retry_delay: options.retry_delay,
            clients: Clients::new(options),
        }
    }

    /// Resolves an address that the server at `from` gave, if a request may go there.
    pub fn follow(&self, from: &Url, address: &str) -> Result<Url> {
        address::follow(from, address, &self.clients.insecure)
    }

    /// Whether to speak plain HTTP to the registry whose TLS address is `secure`. As in Docker, an
    /// insecure registry gets TLS if it answers to that at all.
    pub fn starts_plain(&self, secure: &Url, plain: &Url) -> Result<bool> {
        if !is_listed(plain, &self.clients.insecure) {
            return Ok(is_loopback(secure));
        }
        let root = self.follow(secure, "/v2/")?;
        Ok(self.clients.get(&root)?.get(root).send().is_err())
    }

    /// Repeats `attempt` while it fails in a way that may pass.
    pub fn retrying<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        for retry in 0..RETRIES {
            match attempt() {
                Err(error) if error.kind() == ErrorKind::Unavailable => {
                    let asked = error.retry_after.unwrap_or_default().min(self.timeout);
                    thread::sleep(asked.max(self.retry_delay.saturating_mul(1 << retry)));
                }
                outcome => return outcome,
            }
        }
        attempt()
    }

    /// Follows redirects. Once one leaves the origin, the `Authorization` header is gone for good.
    /// A status that is worth a retry comes back as an error.
    pub fn send(&self, mut call: Call) -> Result<Response> {
        for _ in 0..=limits::REDIRECTS {
            let response = self.send_once(&call)?;
            if !response.status().is_redirection() {
                return not_transient(response);
            }
            let next = self.follow(&call.url, header(&response, LOCATION).unwrap_or_default())?;
            if next.origin() != call.url.origin() {
                // The body of a POST may be an identity token.
                if call.method == Method::POST {
                    return Ok(response);
                }
                call.headers.remove(AUTHORIZATION);
            }
            call.url = next;
        }
        Err(limits::too_many("redirects", limits::REDIRECTS))
    }

    /// Reads a body, counting `spent` earlier bytes against `limit` too.
    pub fn read(&self, response: Response, limit: Limit, spent: u64) -> Result<Bytes> {
        limit.check(spent.saturating_add(response.content_length().unwrap_or(0)))?;
        let url = response.url().clone();
        let body = self.body(response, &|_| ());
        Ok(limit.read(body, spent, |error| connection_error(&url, &error))?.into())
    }

    /// Reads a body whose size a manifest gave, and at most one byte more.
    pub fn read_exactly(
        &self,
        response: Response,
        size: u64,
        report: &dyn Fn(u64),
    ) -> Result<Bytes> {
        let (url, mut content) = (response.url().clone(), Vec::new());
        let mut body = self.body(response, report).take(size + 1);
        body.read_to_end(&mut content).map_err(|error| connection_error(&url, &error))?;
        if content.len() as u64 != size {
            return Err(ErrorKind::Mismatch.error(format!(
                "a blob does not have the {size} bytes that the manifest gives, so it cannot match \
                 its digest; it is corrupted and has to be pushed again"
            )));
        }
        Ok(content.into())
    }

    fn body<'a>(&self, response: Response, report: &'a dyn Fn(u64)) -> Body<'a> {
        Body {
            response,
            received: 0,
            report,
            started: Instant::now(),
            allowed: self.transfer_time(),
        }
    }

    fn transfer_time(&self) -> Duration {
        self.timeout.saturating_mul(TRANSFER_TIMEOUTS)
    }

    fn send_once(&self, call: &Call) -> Result<Response> {
        let client = self.clients.get(&call.url)?;
        let mut request =
            client.request(call.method.clone(), call.url.clone()).headers(call.headers.clone());
        if matches!(call.method, Method::POST | Method::PUT) {
            request = request.header(CONTENT_LENGTH, call.body.len()).body(call.body.clone());
        }
        if call.method == Method::PUT {
            request = request.timeout(self.transfer_time());
        }
        // A URL may be signed, so messages name only its host.
        request.send().map_err(|error| connection_error(&call.url, &error.without_url()))
    }
}

struct Body<'a> {
    response: Response,
    received: u64,
    report: &'a dyn Fn(u64),
    started: Instant,
    allowed: Duration,
}

impl Read for Body<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.started.elapsed() > self.allowed {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let count = self.response.read(buffer)?;
        self.received += count as u64;
        (self.report)(self.received);
        Ok(count)
    }
}

pub fn header(response: &Response, name: impl reqwest::header::AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn not_transient(response: Response) -> Result<Response> {
    let status = response.status();
    let may_pass = status.is_server_error()
        || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
    if !may_pass {
        return Ok(response);
    }
    let host = host(response.url());
    let mut error =
        ErrorKind::Unavailable.error(format!("{host} answered {status}; try again later"));
    error.retry_after = header(&response, RETRY_AFTER)
        .and_then(|seconds| seconds.parse().ok())
        .map(Duration::from_secs);
    Err(error)
}

fn connection_error(url: &Url, error: &(dyn StdError + 'static)) -> Error {
    let (host, cause) = (host(url), root_cause(error));
    if cause.is::<rustls::Error>() {
        return ErrorKind::Insecure.error(format!(
            "TLS with {host} failed: {cause}; a registry needs a certificate that this system \
             trusts, or its authority in certs.d/{host}/ca.crt, or --insecure-registry {host}"
        ));
    }
    ErrorKind::Unavailable
        .error(format!("the connection to {host} failed: {cause}; check the name and the network"))
}

fn root_cause<'a>(error: &'a (dyn StdError + 'static)) -> &'a (dyn StdError + 'static) {
    // `io::Error::source` skips the error that it wraps.
    let causes = iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => (*error).source(),
    });
    causes.last().unwrap_or(error)
}
