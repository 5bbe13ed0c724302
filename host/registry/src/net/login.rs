//! Turns a registry's challenge into an `Authorization` header.

use base64::prelude::{BASE64_STANDARD, Engine};
use http_auth::{ChallengeParser, ChallengeRef};
use reqwest::blocking::Response;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, Url};
use serde::Deserialize;

use super::auth_file::Credential::{IdentityToken, Password};
use super::credentials::Identity;
use super::http::{Call, Http};
use crate::{ErrorKind, Result, limits};

#[derive(Clone, Copy)]
pub enum Access {
    Pull,
    Push,
}

impl Access {
    /// The scope of a login is never taken from a challenge, so its token grants only what is needed.
    pub fn scope(self, repository: &str) -> String {
        match self {
            Self::Pull => format!("repository:{repository}:pull"),
            Self::Push => format!("repository:{repository}:pull,push"),
        }
    }
}

/// `None` if the challenge in `refusal` cannot be met with this identity.
pub fn answer(
    http: &Http,
    refusal: &Response,
    identity: &Identity,
    scope: &str,
) -> Result<Option<HeaderValue>> {
    let challenges = challenges(refusal);
    match (offered(&challenges, "Bearer"), offered(&challenges, "Basic"), identity) {
        (Some(challenge), ..) => {
            token(http, token_call(http, refusal.url(), challenge, identity, scope)?)
        }
        (None, Some(_), Identity::Known(Password { user, password })) => {
            basic(user, password).map(Some)
        }
        _ => Ok(None),
    }
}

/// For a server that the registry sent the call on to. It has its own name for the repository, and
/// may choose the scope, as no login stands behind the token.
pub fn answer_anonymously(
    http: &Http,
    refusal: &Response,
    scope: &str,
) -> Result<Option<HeaderValue>> {
    let asked =
        offered(&challenges(refusal), "Bearer").and_then(|bearer| parameter(bearer, "scope"));
    let nobody = Identity::Anonymous { reason: String::new() };
    answer(http, refusal, &nobody, asked.as_deref().unwrap_or(scope))
}

fn challenges(refusal: &Response) -> Vec<ChallengeRef<'_>> {
    let headers =
        refusal.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    headers.flat_map(|value| ChallengeParser::new(value).map_while(|parsed| parsed.ok())).collect()
}

fn offered<'a>(challenges: &'a [ChallengeRef<'a>], scheme: &str) -> Option<&'a ChallengeRef<'a>> {
    challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case(scheme))
}

fn parameter(challenge: &ChallengeRef, name: &str) -> Option<String> {
    let found = challenge.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.to_unescaped())
}

fn token_call(
    http: &Http,
    registry: &Url,
    challenge: &ChallengeRef,
    identity: &Identity,
    scope: &str,
) -> Result<Call> {
    let realm = http.follow(registry, &parameter(challenge, "realm").unwrap_or_default())?;
    let service = parameter(challenge, "service");
    let fields =
        [("scope", scope)].into_iter().chain(service.as_deref().map(|name| ("service", name)));
    let with_fields = |mut url: Url| {
        url.query_pairs_mut().extend_pairs(fields.clone());
        url
    };
    Ok(match identity {
        Identity::Anonymous { .. } => Call::new(Method::GET, with_fields(realm)),
        Identity::Known(Password { user, password }) => {
            Call::new(Method::GET, with_fields(realm)).header(AUTHORIZATION, basic(user, password)?)
        }
        Identity::Known(IdentityToken(token)) => {
            let grant = [
                ("grant_type", "refresh_token"),
                ("client_id", "krmwasm"),
                ("refresh_token", token),
            ];
            let body = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(fields.chain(grant))
                .finish();
            let form = HeaderValue::from_static("application/x-www-form-urlencoded");
            Call { body: body.into(), ..Call::new(Method::POST, realm).header(CONTENT_TYPE, form) }
        }
    })
}

fn token(http: &Http, call: Call) -> Result<Option<HeaderValue>> {
    #[derive(Deserialize)]
    struct Grant {
        token: Option<String>,
        access_token: Option<String>,
    }

    let response = http.send(call)?;
    if !response.status().is_success() {
        return Ok(None);
    }
    let body = http.read(response, limits::TOKEN, 0)?;
    // A parse error could quote the token, so it is not passed on.
    let grant = serde_json::from_slice::<Grant>(&body).ok();
    let token = grant
        .and_then(|grant| grant.token.filter(|token| !token.is_empty()).or(grant.access_token));
    let token = token
        .ok_or_else(|| ErrorKind::Invalid.error("the registry's login answer holds no token"))?;
    secret_header(&format!("Bearer {token}")).map(Some)
}

fn basic(user: &str, password: &str) -> Result<HeaderValue> {
    secret_header(&format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
}

fn secret_header(text: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(text)
        .map_err(|_| ErrorKind::Invalid.error("the registry's login token is malformed"))?;
    value.set_sensitive(true);
    Ok(value)
}
