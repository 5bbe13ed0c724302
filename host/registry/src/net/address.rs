//! Which addresses a request may go to.

use std::net::IpAddr;

use reqwest::Url;

use crate::reference::DOCKER_HUB;
use crate::{ErrorKind, Host, Result};

pub const DOCKER_HUB_API: &str = "registry-1.docker.io";

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Resolves an address that the server at `from` gave. Plain HTTP goes only to loopback and to
/// `insecure` hosts, and no remote server may send a request to loopback.
pub fn follow(from: &Url, address: &str, insecure: &[Host]) -> Result<Url> {
    let next = from.join(address).ok().filter(|_| !address.is_empty()).ok_or_else(|| {
        ErrorKind::Invalid
            .error(format!("{} answered with a missing or malformed address", host(from)))
    })?;
    let allowed = match next.scheme() {
        "https" => is_loopback(from) || !is_loopback(&next),
        "http" if is_loopback(&next) => is_loopback(from),
        "http" => is_listed(&next, insecure),
        _ => false,
    };
    if allowed {
        return Ok(next);
    }
    Err(ErrorKind::Insecure.error(format!(
        "{} points to {}://{}, which is refused: TLS is required except on loopback and for an \
         --insecure-registry, and only a loopback registry may point to loopback",
        host(from),
        next.scheme(),
        host(&next)
    )))
}

pub fn host(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}{port}", url.host_str().unwrap_or_default())
}

/// The ways in which a user may spell the host of `url`.
pub fn names(url: &Url) -> Vec<String> {
    let mut names = vec![host(url)];
    if let (None, Some(port)) = (url.port(), url.port_or_known_default()) {
        names.push(format!("{}:{port}", host(url)));
    }
    if host(url) == DOCKER_HUB_API {
        names.push(DOCKER_HUB.into());
    }
    names
}

pub fn is_listed(url: &Url, hosts: &[Host]) -> bool {
    names(url).iter().any(|name| hosts.iter().any(|host| host.as_str() == name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_stays_on_loopback_and_remote_servers_stay_off_it() {
        for (from, to, allowed) in [
            ("https://a.example/v2/", "/blob", true),
            ("https://a.example/v2/", "https://cdn.example/blob", true),
            ("https://a.example/v2/", "http://a.example/blob", false),
            ("https://a.example/v2/", "http://127.0.0.1:5000/", false),
            ("https://a.example/v2/", "https://localhost/", false),
            ("https://a.example/v2/", "https://0x7f.1/", false),
            ("https://a.example/v2/", "file:///blob", false),
            ("https://a.example/v2/", "", false),
            ("http://localhost:5000/v2/", "http://[::1]:6000/", true),
            ("http://localhost:5000/v2/", "https://cdn.example/", true),
            ("http://localhost:5000/v2/", "http://localhost.example/", false),
            ("http://localhost:5000/v2/", "http://127.0.0.1.example/", false),
            ("http://localhost:5000/v2/", "//cdn.example/", false),
            ("http://lab.example/v2/", "/blob", true),
            ("http://lab.example/v2/", "http://lab.example:81/", false),
            ("http://lab.example/v2/", "http://cdn.example/", false),
            ("http://lab.example/v2/", "http://localhost:7000/", false),
        ] {
            let insecure = ["LAB.example", "localhost:7000"].map(|host| host.parse().unwrap());
            assert_eq!(
                follow(&from.parse().unwrap(), to, &insecure).is_ok(),
                allowed,
                "{from} to {to}"
            );
        }
    }
}
