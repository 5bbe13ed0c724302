//! Where Docker and Podman keep what is known about registries.

use std::ffi::OsString;
use std::path::PathBuf;

/// The files in which Docker and Podman keep logins, given a way to read the environment.
pub fn credential_files(variable: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let user = UserFolders::new(&variable);
    let runtime = path(&variable, "XDG_RUNTIME_DIR").map(|folder| folder.join("containers"));
    let files = [
        path(&variable, "REGISTRY_AUTH_FILE"),
        user.docker.map(|folder| folder.join("config.json")),
        runtime.or_else(podman_without_a_session).map(|folder| folder.join("auth.json")),
        user.config.map(|folder| folder.join("containers/auth.json")),
        user.home.map(|folder| folder.join(".dockercfg")),
    ];
    files.into_iter().flatten().collect()
}

/// The `certs.d` folders of Docker and Podman, the user's before the system's.
pub fn certificate_folders(variable: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let user = UserFolders::new(&variable);
    let parents = [
        user.docker,
        user.config.as_ref().map(|folder| folder.join("docker")),
        user.config.as_ref().map(|folder| folder.join("containers")),
        cfg!(unix).then(|| "/etc/docker".into()),
        cfg!(unix).then(|| "/etc/containers".into()),
    ];
    parents.into_iter().flatten().map(|parent| parent.join("certs.d")).collect()
}

struct UserFolders {
    home: Option<PathBuf>,
    docker: Option<PathBuf>,
    config: Option<PathBuf>,
}

impl UserFolders {
    fn new(variable: &dyn Fn(&str) -> Option<OsString>) -> Self {
        let home = path(variable, "HOME").or_else(|| path(variable, "USERPROFILE"));
        let at_home = |name| Some(home.as_ref()?.join(name));
        Self {
            docker: path(variable, "DOCKER_CONFIG").or_else(|| at_home(".docker")),
            config: path(variable, "XDG_CONFIG_HOME").or_else(|| at_home(".config")),
            home,
        }
    }
}

fn path(variable: &dyn Fn(&str) -> Option<OsString>, name: &str) -> Option<PathBuf> {
    variable(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where `podman login` writes under `sudo` or in CI, if it ever has.
#[cfg(target_os = "linux")]
fn podman_without_a_session() -> Option<PathBuf> {
    let user = std::os::unix::fs::MetadataExt::uid(&std::fs::metadata("/proc/self").ok()?);
    Some(PathBuf::from(format!("/run/containers/{user}"))).filter(|folder| folder.is_dir())
}

#[cfg(not(target_os = "linux"))]
fn podman_without_a_session() -> Option<PathBuf> {
    None
}
