//! Runs a `docker-credential-*` program.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::auth_file::{Credential, Problem};

const MAX_ANSWER_BYTES: u64 = 1 << 20;
const NOT_RUN: Problem = "its credential helper could not be run";
const TIMED_OUT: Problem = "its credential helper timed out";
const FAILED: Problem = "its credential helper failed";

pub type Answer = Result<Option<Credential>, Problem>;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Login {
    username: Option<String>,
    secret: Option<String>,
}

pub fn ask(helper: &str, server: &str, timeout: Duration) -> Answer {
    let mut child = Command::new(format!("docker-credential-{helper}"))
        .arg("get")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|_| NOT_RUN)?;
    let answer = converse(&mut child, server, timeout);
    let _ = child.kill().and_then(|()| child.wait());
    answer
}

fn converse(child: &mut Child, server: &str, timeout: Duration) -> Answer {
    let started = Instant::now();
    // A helper may answer without reading the question.
    let _ = child.stdin.take().ok_or(NOT_RUN)?.write_all(server.as_bytes());
    let stdout = child.stdout.take().ok_or(NOT_RUN)?;
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        let mut output = String::new();
        _ = sender.send(stdout.take(MAX_ANSWER_BYTES).read_to_string(&mut output).map(|_| output));
    };
    thread::Builder::new().spawn(read).map_err(|_| NOT_RUN)?;
    let output = receiver.recv_timeout(timeout).map_err(|_| TIMED_OUT)?.map_err(|_| FAILED)?;
    loop {
        match child.try_wait().map_err(|_| FAILED)? {
            Some(status) if status.success() => return parse(&output),
            Some(_) if output.contains("credentials not found") => return Ok(None),
            Some(_) => return Err(FAILED),
            None if started.elapsed() > timeout => return Err(TIMED_OUT),
            None => thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// Some helpers say that they have no login by succeeding with empty fields, or with nothing.
fn parse(output: &str) -> Answer {
    if output.trim().is_empty() {
        return Ok(None);
    }
    let login: Login = serde_json::from_str(output).map_err(|_| FAILED)?;
    let user = login.username.unwrap_or_default();
    Ok(login.secret.filter(|secret| !secret.is_empty()).map(|secret| match user.as_str() {
        "<token>" => Credential::IdentityToken(secret),
        _ => Credential::Password { user, password: secret },
    }))
}
