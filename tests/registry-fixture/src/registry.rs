//! Debian's `docker-registry`, on a free loopback port.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Image, digest};

pub const USER: &str = "tester";
pub const PASSWORD: &str = "correct horse";
const PASSWORD_BCRYPT: &str = "$2b$04$JLTf2WdbKiMmq6.Kgw0ZEuvInPnz0Rx97YD8a37efYkgM6BGappNe";

/// The `Authorization` header of [`USER`].
pub fn basic_auth() -> String {
    format!("Basic {}", encoded_login(PASSWORD))
}

/// The text of a Docker `config.json` that logs [`USER`] in to `host`.
pub fn docker_config(host: &str, password: &str) -> String {
    json!({"auths": {host: {"auth": encoded_login(password)}}}).to_string()
}

fn encoded_login(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{USER}:{password}"))
}

/// The constructors return `None`, and say that the test is skipped, where a program is not
/// installed. If `CI` is set they panic instead.
pub struct Registry {
    process: Mutex<Child>,
    host: String,
    folder: TempDir,
}

impl Registry {
    pub fn start() -> Option<Self> {
        Self::launch(TempDir::new().unwrap(), |_| ())
    }

    /// Admits only [`USER`] with [`PASSWORD`].
    pub fn start_with_login() -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("htpasswd");
        fs::write(&path, format!("{USER}:{PASSWORD_BCRYPT}\n")).unwrap();
        Self::launch(folder, |config| {
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": path}})
        })
    }

    /// Serves only TLS, under the self-signed [`Self::certificate`]. `publish` cannot reach it.
    pub fn start_with_tls() -> Option<Self> {
        let folder = TempDir::new().unwrap();
        self_signed(folder.path(), "server", false)?;
        Self::launch(folder, |config| {
            config["http"]["tls"] = json!({"certificate": "server.cert", "key": "server.key"});
        })
    }

    /// As `start_with_tls`, but the certificate is marked as an authority, as OpenSSL does by
    /// default, and only a client that shows `client` is admitted.
    pub fn start_with_mutual_tls(client: &Path) -> Option<Self> {
        let folder = TempDir::new().unwrap();
        self_signed(folder.path(), "server", true)?;
        Self::launch(folder, |config| {
            config["http"]["tls"] =
                json!({"certificate": "server.cert", "key": "server.key", "clientcas": [client]});
        })
    }

    fn launch(folder: TempDir, configure: impl FnOnce(&mut Value)) -> Option<Self> {
        let mut config = json!({
            "version": 0.1,
            "storage": {"filesystem": {"rootdirectory": folder.path()}},
            "http": {"addr": "127.0.0.1:0"},
        });
        configure(&mut config);
        fs::write(folder.path().join("config.yml"), config.to_string()).unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        let process = Command::new("docker-registry")
            .args(["serve", "config.yml"])
            .current_dir(&folder)
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        let process = Mutex::new(installed("docker-registry", process)?);
        let mut registry = Self { process, host: String::new(), folder };
        registry.host = announced_address(&registry.folder.path().join("log"));
        Some(registry)
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    /// `name` is `REPOSITORY[:TAG]`.
    pub fn reference(&self, name: &str) -> String {
        format!("{}/{name}", self.host)
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("server.cert")
    }

    /// Uploads `image` as `REPOSITORY:TAG` and returns its full reference.
    pub fn publish(&self, name: &str, image: &Image) -> String {
        let (repository, tag) = name.split_once(':').unwrap();
        let base = format!("http://{}/v2/{repository}", self.host);
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let put = |url: String, media_type: &str, body: &[u8]| {
            let request = agent.put(url).header("Authorization", basic_auth());
            request.content_type(media_type).send(body).unwrap();
        };
        for child in &image.children {
            self.publish(&format!("{repository}:{}", child.digest()), child);
        }
        for blob in &image.blobs {
            let start =
                agent.post(format!("{base}/blobs/uploads/")).header("Authorization", basic_auth());
            let upload = start.send_empty().unwrap();
            let location = upload.headers()["location"].to_str().unwrap();
            put(format!("{location}&digest={}", digest(blob)), "application/octet-stream", blob);
        }
        put(format!("{base}/manifests/{tag}"), image.media_type, &image.manifest);
        self.reference(name)
    }

    /// The file in which the registry keeps a blob or manifest, for a test to damage or remove.
    pub fn stored_file(&self, content: &[u8]) -> PathBuf {
        let hex = digest(content).replace("sha256:", "");
        self.folder.path().join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    pub fn kill(&self) {
        let mut process = self.process.lock().unwrap();
        process.kill().unwrap();
        process.wait().unwrap();
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Makes `NAME.cert` and `NAME.key` for 127.0.0.1, valid for two days, and returns the former.
pub fn self_signed(folder: &Path, name: &str, is_authority: bool) -> Option<PathBuf> {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
         -subj /CN={name} -addext subjectAltName=IP:127.0.0.1 \
         -addext basicConstraints=critical,CA:{is_authority} -keyout {name}.key -out {name}.cert"
    );
    let made = Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output();
    assert!(installed("openssl", made)?.status.success());
    Some(folder.join(format!("{name}.cert")))
}

fn installed<T>(program: &str, started: io::Result<T>) -> Option<T> {
    match started {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            crate::skip_for_want_of(program);
            None
        }
        Err(error) => panic!("cannot start {program}: {error}"),
        Ok(started) => Some(started),
    }
}

fn announced_address(log: &Path) -> String {
    let started = Instant::now();
    loop {
        let text = fs::read_to_string(log).unwrap();
        let announcement =
            text.split_once("listening on ").and_then(|(_, rest)| rest.split_once(['"', ',']));
        if let Some((address, _)) = announcement {
            return address.into();
        }
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "docker-registry did not start:\n{text}"
        );
        thread::sleep(Duration::from_millis(10));
    }
}
