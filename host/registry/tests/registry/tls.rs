use std::path::PathBuf;
use std::{env, fs};

use krmwasm_registry::{Client, ErrorKind, Host, Options, PullPolicy, Result, certificate_folders};
use krmwasm_registry_fixture::{Image, Mock, Registry, Reply, self_signed};

use crate::support::{Home, assert_fails, module, request, rerun_with};

fn options(home: &Home, insecure: &[&str]) -> Options {
    Options {
        certificate_folders: vec![home.path("missing"), home.path("certs.d")],
        insecure_registries: insecure.iter().map(|host| host.parse().unwrap()).collect(),
        pull_policy: PullPolicy::Always,
        store: None,
        ..home.options()
    }
}

fn round_trip(options: Options, registry: &Registry) -> Result<()> {
    let (client, image) = (Client::new(options), registry.reference("f:v1"));
    client.push(&module("f"), &image.parse().unwrap())?;
    assert_eq!(client.fetch(&request(&image))?.program.wasm, module("f"));
    Ok(())
}

fn folder_for(home: &Home, host: &str) -> PathBuf {
    let folder = home.path("certs.d").join(host);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn only_a_listed_host_goes_unverified() {
    let Some(registry) = Registry::start_with_tls() else { return };
    let home = Home::new();
    round_trip(options(&home, &[registry.host()]), &registry).unwrap();
    let other_port = round_trip(options(&home, &["127.0.0.1"]), &registry);
    assert_fails(other_port, ErrorKind::Insecure, "--insecure-registry");
}

/// The mock is the proxy, so it stands in for a remote host and nothing leaves loopback.
#[test]
fn only_a_listed_host_falls_back_to_plain_http() {
    if env::var_os("BEHIND_PROXY").is_some() {
        let fetch =
            |insecure| Client::new(options(&Home::new(), insecure)).fetch(&request("lab.test/f"));
        assert_fails(fetch(&[]), ErrorKind::Unavailable, "lab.test");
        return assert_eq!(fetch(&["lab.test"]).unwrap().program.wasm, module("f"));
    }
    let proxy = Mock::start(|request| match request.method.as_str() {
        "CONNECT" => Reply::status(502),
        _ => Image::cncf(&module("f")).serve(request),
    });
    let address = format!("http://{}", proxy.host());
    let proxies = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "BEHIND_PROXY"];
    let exemptions = ["NO_PROXY", "no_proxy"].map(|name| (name, "".as_ref()));
    rerun_with(&[&proxies.map(|name| (name, address.as_ref()))[..], &exemptions].concat());
    let mut methods: Vec<_> = proxy.seen().into_iter().map(|request| request.method).collect();
    methods.dedup();
    assert_eq!(methods, ["CONNECT", "GET"]);
}

#[cfg(unix)]
#[test]
fn an_authority_in_certs_d_counts_for_its_host_alone() {
    let Some(registry) = Registry::start_with_tls() else { return };
    let home = Home::new();
    let attempt = || round_trip(options(&home, &[]), &registry);
    fs::copy(registry.certificate(), folder_for(&home, "127.0.0.1").join("ca.crt")).unwrap();
    assert_fails(attempt(), ErrorKind::Insecure, "certs.d");

    let authority = folder_for(&home, registry.host()).join("ca.crt");
    fs::write(&authority, "garbage").unwrap();
    assert_fails(attempt(), ErrorKind::Invalid, "ca.crt is not in PEM");
    fs::copy(self_signed(&home.path(""), "stranger", true).unwrap(), &authority).unwrap();
    assert_fails(attempt(), ErrorKind::Insecure, "certificate");
    fs::copy(registry.certificate(), &authority).unwrap();
    attempt().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_certificate_in_certs_d_is_shown() {
    let home = Home::new();
    let Some(client) = self_signed(&home.path(""), "client", false) else { return };
    let Some(registry) = Registry::start_with_mutual_tls(&client) else { return };
    let attempt = || round_trip(options(&home, &[]), &registry);
    let folder = folder_for(&home, registry.host());
    fs::copy(registry.certificate(), folder.join("ca.crt")).unwrap();
    attempt().unwrap_err();
    fs::copy(&client, folder.join("me.cert")).unwrap();
    assert_fails(attempt(), ErrorKind::Invalid, "me.key cannot be read");
    fs::copy(client.with_extension("key"), folder.join("me.key")).unwrap();
    attempt().unwrap();
}

#[cfg(unix)]
#[test]
fn certificates_are_sought_where_docker_and_podman_keep_them() {
    let parents =
        ["h/.docker", "h/.config/docker", "h/.config/containers", "/etc/docker", "/etc/containers"];
    assert_eq!(
        certificate_folders(|name| (name == "HOME").then(|| "h".into())),
        parents.map(|parent| PathBuf::from(parent).join("certs.d"))
    );
}

#[test]
fn a_host_is_a_name_and_a_port() {
    for text in ["", "http://a.io", "a.io/path", "10.0.0.0/8", "a.io:x"] {
        assert_fails(text.parse::<Host>(), ErrorKind::Invalid, "host name");
    }
}
