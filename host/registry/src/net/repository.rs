//! The operations on one repository. Whatever they return is within its limit and verified.

use std::collections::HashSet;

use bytes::Bytes;
use reqwest::blocking::Response;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue, LINK, LOCATION};
use reqwest::{Method, Url};

use super::http::{self, Call, Http};
use super::session::Session;
use super::{Access, Network};
use crate::limits::{self, Limit};
use crate::oci::{self, Descriptor, TagList};
use crate::reference::is_tag;
use crate::{Digest, ErrorKind, Reference, Result};

const TAGS_PER_PAGE: usize = 1000;

pub struct Repository<'a> {
    http: &'a Http,
    session: Session<'a>,
}

impl<'a> Repository<'a> {
    pub fn new(network: &'a Network, reference: &Reference, access: Access) -> Result<Self> {
        Ok(Self { http: &network.http, session: Session::new(network, reference, access)? })
    }

    pub fn manifest_by_tag(&mut self, tag: &str) -> Result<(Digest, Bytes)> {
        let (claimed, manifest) = self.manifest(tag, "repository or tag")?;
        if let Some(claimed) = claimed {
            claimed.verify("manifest", &manifest)?;
        }
        Ok((Digest::of(&manifest), manifest))
    }

    pub fn manifest_by_digest(&mut self, digest: &Digest) -> Result<Bytes> {
        let (_, manifest) = self.manifest(&digest.to_string(), "repository or digest")?;
        digest.verify("manifest", &manifest)?;
        Ok(manifest)
    }

    /// A descriptor's `urls` are ignored: content comes from the registry that was named.
    pub fn blob(&mut self, blob: &Descriptor, limit: Limit, report: &dyn Fn(u64)) -> Result<Bytes> {
        let digest: Digest = blob.digest.parse()?;
        let size = blob.size.unsigned_abs();
        limit.check(size)?;
        let content = self.http.retrying(|| {
            let call = self.call(Method::GET, &format!("blobs/{digest}"))?;
            self.http.read_exactly(self.session.send(call, "blob")?, size, report)
        })?;
        digest.verify("blob", &content)?;
        Ok(content)
    }

    /// Follows `Link` headers. A registry that sends none is asked for what comes after its last
    /// tag, until that brings nothing new: some cut pages short without saying so.
    pub fn tags(&mut self) -> Result<Vec<String>> {
        let (mut tags, mut seen, mut spent) = (Vec::new(), HashSet::new(), 0);
        let first = self.session.url(&format!("tags/list?n={TAGS_PER_PAGE}"))?;
        let (mut url, mut sends_links, mut may_be_whole) = (first.clone(), false, false);
        for _ in 0..limits::TAG_PAGES {
            let (page, link) = match self.tag_page(&url, &mut spent) {
                // Not every registry knows `last`.
                Err(error)
                    if may_be_whole
                        && matches!(error.kind(), ErrorKind::Invalid | ErrorKind::NotFound) =>
                {
                    return Ok(tags);
                }
                answer => answer?,
            };
            let last_new = page.last().filter(|last| !seen.contains(*last)).cloned();
            sends_links |= link.is_some();
            may_be_whole = !sends_links && page.len() != TAGS_PER_PAGE;
            tags.extend(page.into_iter().filter(|tag| seen.insert(tag.clone()) && is_tag(tag)));
            match (link, last_new) {
                (Some(link), _) => url = link,
                (None, Some(last)) if !sends_links => {
                    url = first.clone();
                    url.query_pairs_mut().append_pair("last", &last);
                }
                _ => return Ok(tags),
            }
        }
        Err(limits::too_many("pages of tags", limits::TAG_PAGES))
    }

    /// One page, and the link to the next. `spent` counts the bytes of all pages.
    fn tag_page(&mut self, url: &Url, spent: &mut u64) -> Result<(Vec<String>, Option<Url>)> {
        let (link, body) = self.http.retrying(|| {
            let response = self.session.send(Call::new(Method::GET, url.clone()), "repository")?;
            Ok((
                next_page(self.http, &response)?,
                self.http.read(response, limits::TAG_LIST, *spent)?,
            ))
        })?;
        *spent += body.len() as u64;
        let page: TagList = serde_json::from_slice(&body).map_err(|error| {
            ErrorKind::Invalid.error(format!("the registry's tag list is malformed: {error}"))
        })?;
        Ok((page.tags.unwrap_or_default(), link))
    }

    pub fn put_blob(&mut self, digest: &Digest, content: &Bytes) -> Result<()> {
        self.http.retrying(|| {
            match self.session.send(self.call(Method::HEAD, &format!("blobs/{digest}"))?, "blob") {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                present_or_failed => return present_or_failed.map(drop),
            }
            let upload =
                self.session.send(self.call(Method::POST, "blobs/uploads/")?, "repository")?;
            let mut url = self
                .http
                .follow(upload.url(), http::header(&upload, LOCATION).unwrap_or_default())?;
            url.query_pairs_mut().append_pair("digest", &digest.to_string());
            self.put(url, "application/octet-stream", content, "upload")
        })
    }

    pub fn put_manifest(&mut self, tag: &str, manifest: &Bytes) -> Result<()> {
        let url = self.session.url(&format!("manifests/{tag}"))?;
        self.http.retrying(|| self.put(url.clone(), oci::MANIFEST_TYPE, manifest, "manifest"))
    }

    fn put(&mut self, url: Url, media_type: &'static str, body: &Bytes, what: &str) -> Result<()> {
        let call =
            Call::new(Method::PUT, url).header(CONTENT_TYPE, HeaderValue::from_static(media_type));
        self.session.send(Call { body: body.clone(), ..call }, what).map(drop)
    }

    /// The manifest, and the digest that the registry claims for it.
    fn manifest(&mut self, tag_or_digest: &str, what: &str) -> Result<(Option<Digest>, Bytes)> {
        self.http.retrying(|| {
            let mut call = self.call(Method::GET, &format!("manifests/{tag_or_digest}"))?;
            call.headers.extend(
                HeaderValue::from_str(&oci::MANIFEST_AND_INDEX_TYPES.join(", "))
                    .map(|types| (ACCEPT, types)),
            );
            let response = self.session.send(call, what)?;
            let claimed =
                http::header(&response, "docker-content-digest").and_then(|text| text.parse().ok());
            Ok((claimed, self.http.read(response, limits::MANIFEST, 0)?))
        })
    }

    fn call(&self, method: Method, path: &str) -> Result<Call> {
        Ok(Call::new(method, self.session.url(path)?))
    }
}

/// The target of `Link: <address>; rel="next"`.
fn next_page(http: &Http, response: &Response) -> Result<Option<Url>> {
    let headers = response.headers().get_all(LINK).iter().filter_map(|value| value.to_str().ok());
    let mut links =
        headers.flat_map(|value| value.split('<')).filter_map(|link| link.split_once('>'));
    let next =
        links.find(|(_, parameters)| parameters.replace(['"', ' '], "").contains("rel=next"));
    next.map(|(address, _)| http.follow(response.url(), address)).transpose()
}
