use std::env;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use krmwasm_registry::{ErrorKind, credential_files};
use krmwasm_registry_fixture::{
    Image, Mock, PASSWORD, Registry, Reply, Seen, basic_auth, docker_config,
};
use serde_json::json;

use crate::support::{Home, assert_fails, module, rerun_with, serving};

fn challenge(value: &str) -> Reply {
    Reply::status(401).header("WWW-Authenticate", value)
}

fn behind_password(answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Mock {
    Mock::start(move |request| match request.authorization == Some(basic_auth()) {
        true => answer(request),
        false => challenge(r#"Basic realm="test""#),
    })
}

/// A registry that admits the token `granted` and sends others to `tokens`.
fn behind_token(tokens: &Mock) -> Mock {
    let realm =
        format!(r#"Bearer realm="http://{}/token",service="test",scope="all""#, tokens.host());
    Mock::start(move |request| match request.authorization.as_deref() {
        Some("Bearer granted") => Image::cncf(&module("f")).serve(request),
        _ => challenge(&realm),
    })
}

fn logged_in(mock: &Mock) -> Home {
    Home::with_docker_config(&docker_config(&mock.host(), PASSWORD))
}

fn with_identity_token(mock: &Mock) -> Home {
    Home::with_docker_config(&json!({"auths": {mock.host(): {"identitytoken": "a&b"}}}).to_string())
}

#[track_caller]
fn assert_saw_no_credentials(mock: &Mock) {
    let seen = mock.seen();
    assert!(
        !seen.is_empty() && seen.iter().all(|request| request.authorization.is_none()),
        "{seen:?}"
    );
}

#[test]
fn a_private_registry_needs_its_own_login() {
    let Some(registry) = Registry::start_with_login() else { return };
    let (wasm, image) = (module("private"), registry.reference("f:v1"));
    let home = |host, password| Home::with_docker_config(&docker_config(host, password));
    home(registry.host(), PASSWORD).client().push(&wasm, &image.parse().unwrap()).unwrap();
    assert_eq!(home(registry.host(), PASSWORD).fetch(&image).unwrap().program.wasm, wasm);

    for (home, words) in [
        (Home::new(), "no login is saved"),
        (home("127.0.0.1", PASSWORD), "no login is saved"),
        (home(registry.host(), "wrong horse"), "login is wrong"),
        (
            Home::with_docker_config("{\"auths\": \"horse"),
            "config.json gave no login, as it is malformed",
        ),
    ] {
        assert!(!assert_fails(home.fetch(&image), ErrorKind::Denied, words).contains("horse"));
        assert_fails(
            home.client().push(&wasm, &image.parse().unwrap()),
            ErrorKind::Denied,
            "docker login",
        );
    }
}

#[test]
fn a_password_buys_one_token_for_one_repository() {
    let tokens = behind_password(|_| Reply::ok(r#"{"token": "granted"}"#));
    let registry = behind_token(&tokens);
    logged_in(&registry).fetch(&registry.reference("team/f")).unwrap();
    let paths: Vec<_> = tokens.seen().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/token?scope=repository%3Ateam%2Ff%3Apull&service=test"]);
    assert!(registry.seen().iter().all(|request| request.authorization != Some(basic_auth())));
    assert_fails(Home::new().fetch(&registry.reference("team/f")), ErrorKind::Denied, "no login");
}

#[test]
fn a_public_image_takes_an_anonymous_token_even_if_the_helper_is_missing() {
    let tokens = Mock::start(|_| Reply::ok(r#"{"access_token": "granted"}"#));
    let home = Home::with_docker_config(r#"{"credsStore": "not-installed"}"#);
    home.fetch(&behind_token(&tokens).reference("f")).unwrap();
    assert_saw_no_credentials(&tokens);
}

#[test]
fn an_identity_token_is_exchanged_but_not_redirected() {
    let tokens = Mock::start(|_| Reply::ok(r#"{"access_token": "granted"}"#));
    let registry = behind_token(&tokens);
    with_identity_token(&registry).fetch(&registry.reference("f")).unwrap();
    let exchange = &tokens.seen()[0];
    assert_eq!(exchange.method, "POST");
    assert!(
        exchange.body.ends_with(b"grant_type=refresh_token&client_id=krmwasm&refresh_token=a%26b")
    );

    let elsewhere = format!("http://{}/token", tokens.host());
    let registry = behind_token(&Mock::start(move |_| Reply::redirect(&elsewhere)));
    assert_fails(
        with_identity_token(&registry).fetch(&registry.reference("f")),
        ErrorKind::Denied,
        "denied",
    );
    assert_eq!(tokens.seen().len(), 1);
}

#[test]
fn an_expired_token_is_renewed() {
    let issued = AtomicUsize::new(0);
    let registry = Mock::start(move |request| {
        let current = if request.path.contains("/blobs/") { "Bearer 1" } else { "Bearer 0" };
        if request.path.starts_with("/token") {
            Reply::ok(
                json!({"token": issued.fetch_add(1, Ordering::Relaxed).to_string()}).to_string(),
            )
        } else if request.authorization.as_deref() == Some(current) {
            Image::cncf(&module("f")).serve(request)
        } else {
            challenge(r#"Bearer realm="/token""#)
        }
    });
    Home::new().fetch(&registry.reference("f")).unwrap();
}

#[test]
fn errors_never_quote_an_answer_that_may_hold_a_secret() {
    for answer in [r#"{"token": "secret\n"}"#, r#""secret""#] {
        let registry = behind_token(&Mock::start(move |_| Reply::ok(answer)));
        let message =
            assert_fails(Home::new().fetch(&registry.reference("f")), ErrorKind::Invalid, "token");
        assert!(!message.contains("secret"));
    }
    let echo = behind_password(|request| {
        let errors =
            json!({"errors": [{"code": "NAME_INVALID", "message": request.authorization}]});
        Reply::status(400).header("Content-Type", "application/json").body(errors.to_string())
    });
    let message = assert_fails(
        logged_in(&echo).fetch(&echo.reference("f")),
        ErrorKind::Invalid,
        "NameInvalid",
    );
    assert!(!message.contains("Basic"));
}

#[test]
fn a_redirect_to_another_port_gets_no_credentials() {
    let image = Image::cncf(&module("f"));
    let storage = Mock::start(move |request| match request.path.strip_prefix("/hop") {
        Some(path) => Reply::redirect(path),
        None => image.serve(request),
    });
    let host = storage.host();
    let registry = behind_password(move |request| match request.path.strip_prefix("/own") {
        Some(path) => Reply::redirect(&format!("http://{host}/hop{path}")),
        None => Reply::redirect(&format!("/own{}", request.path)),
    });
    logged_in(&registry).fetch(&registry.reference("f")).unwrap();
    assert_saw_no_credentials(&storage);
}

#[test]
fn a_challenge_from_the_target_of_a_redirect_is_answered_anonymously() {
    let tokens = Mock::start(|_| Reply::ok(r#"{"token": "granted"}"#));
    let target = behind_token(&tokens);
    let host = target.host();
    let registry =
        behind_password(move |request| Reply::redirect(&format!("http://{host}{}", request.path)));
    let function = logged_in(&registry).fetch(&registry.reference("f")).unwrap();
    assert_eq!(function.program.wasm, module("f"));
    assert_saw_no_credentials(&tokens);
    assert_eq!(tokens.seen()[0].path, "/token?scope=all&service=test");
    assert!(target.seen().iter().all(|request| request.authorization != Some(basic_auth())));
}

#[test]
fn the_target_of_a_redirect_gets_no_password_even_if_it_insists() {
    let other = Mock::start(|_| challenge(r#"Basic realm="x", Bearer realm="/token""#));
    let location = format!("http://{}/", other.host());
    let registry = Mock::start(move |_| Reply::redirect(&location));
    assert_fails(logged_in(&registry).fetch(&registry.reference("f")), ErrorKind::Invalid, "401");
    assert_saw_no_credentials(&other);
}

#[test]
fn an_upload_to_another_port_gets_no_credentials() {
    let storage = Mock::start(|_| Reply::status(201));
    let location = format!("http://{}/upload", storage.host());
    let registry = behind_password(move |request| match request.method.as_str() {
        "HEAD" => Reply::status(404),
        "POST" => Reply::status(202).header("Location", &location),
        _ => Reply::status(201),
    });
    logged_in(&registry)
        .client()
        .push(&module("f"), &registry.reference("f").parse().unwrap())
        .unwrap();
    assert_saw_no_credentials(&storage);
}

#[test]
fn a_registry_that_does_not_ask_gets_no_credentials() {
    let registry = serving(Image::cncf(&module("f")));
    logged_in(&registry).fetch(&registry.reference("f")).unwrap();
    assert_saw_no_credentials(&registry);
}

#[cfg(unix)]
#[test]
fn credential_helpers_are_used_timed_out_and_never_quoted() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use krmwasm_registry::{Client, Options};
    use krmwasm_registry_fixture::USER;

    if env::var_os("HELPERS_ON_PATH").is_none() {
        let folder = tempfile::tempdir().unwrap();
        for (name, script) in [
            ("good", &*format!("echo '{}'", json!({"Username": USER, "Secret": PASSWORD}))),
            ("empty", "echo credentials not found in native keychain; exit 1"),
            ("blank", r#"echo '{"ServerURL": "", "Username": "", "Secret": ""}'"#),
            ("silent", "true"),
            ("broken", "echo horse; echo horse >&2; exit 1"),
            ("garbled", "echo horse"),
            ("stuck", "while echo; do sleep 1; done"),
        ] {
            let path = folder.path().join(format!("docker-credential-{name}"));
            fs::write(&path, format!("#!/bin/sh\nread -r registry\n{script}\n")).unwrap();
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let path = format!("{}:{}", folder.path().display(), env::var("PATH").unwrap());
        return rerun_with(&[("PATH", path.as_ref()), ("HELPERS_ON_PATH", "1".as_ref())]);
    }
    let registry = behind_password(|request| Image::cncf(&module("f")).serve(request));
    let fetch = |helper: &str, seconds| {
        let home = Home::with_docker_config(
            &json!({"credHelpers": {registry.host(): helper}}).to_string(),
        );
        let client =
            Client::new(Options { timeout: Duration::from_secs(seconds), ..home.options() });
        client.fetch(&crate::support::request(&registry.reference("f")))
    };
    fetch("good", 30).unwrap();
    for (helper, seconds, words) in [
        ("empty", 30, "no login is saved"),
        ("blank", 30, "no login is saved"),
        ("silent", 30, "no login is saved"),
        ("broken", 30, "helper failed"),
        ("garbled", 30, "helper failed"),
        ("absent", 30, "helper could not be run"),
        ("stuck", 1, "helper timed out"),
    ] {
        assert!(!assert_fails(fetch(helper, seconds), ErrorKind::Denied, words).contains("horse"));
    }

    let (host, image) = (registry.host(), registry.reference("f"));
    for (store, helpers, password, is_admitted) in [
        ("good", json!({}), "stale", true),
        ("empty", json!({}), PASSWORD, false),
        ("broken", json!({&host: "good"}), "stale", true),
        ("broken", json!({&host: ""}), PASSWORD, true),
    ] {
        let auths = json!({&host: inline(password)});
        let config = json!({"credsStore": store, "credHelpers": helpers, "auths": auths});
        let outcome = Home::with_docker_config(&config.to_string()).fetch(&image);
        assert_eq!(outcome.is_ok(), is_admitted, "{config}");
    }

    let tokens = Mock::start(|_| Reply::ok(r#"{"token": "granted"}"#));
    let home = Home::with_docker_config(r#"{"credsStore": "blank"}"#);
    home.fetch(&behind_token(&tokens).reference("f")).unwrap();
    assert_saw_no_credentials(&tokens);
}

fn inline(password: &str) -> serde_json::Value {
    let config: serde_json::Value = docker_config("host", password).parse().unwrap();
    config["auths"]["host"].clone()
}

#[test]
fn the_longest_namespace_with_a_login_wins() {
    let registry = behind_password(|request| Image::cncf(&module("f")).serve(request));
    let auths = json!({
        registry.host(): inline("wrong"),
        registry.reference("team"): inline(PASSWORD),
        registry.reference("team/secret"): inline("wrong"),
        registry.reference("team/blank"): {},
    });
    let home = Home::with_docker_config(&json!({"auths": auths}).to_string());
    let client = home.client();
    for (name, is_admitted) in [
        ("team/a/f", true),
        ("team", true),
        ("team/blank/f", true),
        ("team/secret/f", false),
        ("teams/f", false),
    ] {
        let outcome = client.fetch(&crate::support::request(&registry.reference(name)));
        assert_eq!(outcome.is_ok(), is_admitted, "{name}");
    }
}

#[test]
fn the_search_goes_on_to_the_last_and_oldest_file() {
    let registry = behind_password(|request| Image::cncf(&module("f")).serve(request));
    let home =
        Home::with_docker_config(&json!({"auths": {registry.host(): {"auth": ""}}}).to_string());
    let oldest = json!({format!("https://{}/v1/", registry.host()): inline(PASSWORD)});
    std::fs::write(home.path(".dockercfg"), oldest.to_string()).unwrap();
    let mut options = home.options();
    options.credential_files.extend(["missing.json", ".dockercfg"].map(|name| home.path(name)));
    let request = crate::support::request(&registry.reference("f"));
    krmwasm_registry::Client::new(options).fetch(&request).unwrap();
}

/// Only on Linux do the trusted certificates come from `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
#[test]
fn tls_needs_a_trusted_certificate() {
    if let Ok(image) = env::var("TLS_IMAGE") {
        Home::new().client().push(&module("f"), &image.parse().unwrap()).unwrap();
        return assert_eq!(Home::new().fetch(&image).unwrap().program.wasm, module("f"));
    }
    let Some(registry) = Registry::start_with_tls() else { return };
    let image = registry.reference("f:v1");
    assert_fails(Home::new().fetch(&image), ErrorKind::Insecure, "certificate");
    rerun_with(&[
        ("SSL_CERT_FILE", registry.certificate().as_ref()),
        ("TLS_IMAGE", image.as_ref()),
    ]);
}

#[test]
fn logins_are_sought_where_docker_and_podman_keep_them() {
    let files = |variables: &[(&str, &str)]| {
        let mut files = credential_files(|name| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into())
        });
        files.retain(|file| !file.starts_with("/run/containers"));
        files
    };
    assert!(files(&[]).is_empty());
    assert_eq!(
        files(&[("HOME", "h"), ("DOCKER_CONFIG", "")]),
        ["h/.docker/config.json", "h/.config/containers/auth.json", "h/.dockercfg"]
            .map(PathBuf::from)
    );
    assert_eq!(
        files(&[
            ("HOME", "h"),
            ("DOCKER_CONFIG", "d"),
            ("XDG_RUNTIME_DIR", "x"),
            ("XDG_CONFIG_HOME", "c"),
            ("REGISTRY_AUTH_FILE", "a")
        ]),
        ["a", "d/config.json", "x/containers/auth.json", "c/containers/auth.json", "h/.dockercfg"]
            .map(PathBuf::from)
    );
}
