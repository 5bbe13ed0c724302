//! One folder, built by both.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

pub struct Programs {
    pub krmwasm: PathBuf,
    pub kustomize: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    SameBytes,
    SameData,
    BothRefuse,
    /// It names something remote, so kustomize is not run.
    NeedsNetwork,
    /// krmwasm refuses, and says that kustomize would lose data.
    RefusedAsLossy,
    OnlyKustomizeRefuses,
    OnlyKrmwasmRefuses,
    Different,
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        self >= Self::OnlyKrmwasmRefuses
    }
}

impl Programs {
    /// Also returns the error, or the first line that differs.
    pub fn compare(&self, folder: &Path) -> io::Result<(Verdict, String)> {
        let build = |program: &Path| {
            let output = Command::new(program).arg("build").arg(folder).env_clear().output()?;
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            io::Result::Ok(match output.status.code() {
                Some(0) => Ok(text(&output.stdout)),
                Some(1 | 2) => Err(text(&output.stderr)),
                _ => {
                    return Err(io::Error::other(format!(
                        "{} crashed on {}",
                        program.display(),
                        folder.display()
                    )));
                }
            })
        };
        let ours = build(&self.krmwasm)?;
        if ours.as_ref().is_err_and(|error| error.contains("is remote")) {
            return Ok((Verdict::NeedsNetwork, String::new()));
        }
        Ok(match (ours, build(&self.kustomize)?) {
            (Ok(ours), Ok(theirs)) if ours == theirs => (Verdict::SameBytes, String::new()),
            (Ok(ours), Ok(theirs)) => {
                let is_same = data(&ours).is_some_and(|ours| Some(ours) == data(&theirs));
                (
                    if is_same { Verdict::SameData } else { Verdict::Different },
                    first_difference(&ours, &theirs),
                )
            }
            (Err(ours), Err(_)) => (Verdict::BothRefuse, ours),
            (Err(ours), Ok(_)) if ours.contains("in silence") => (Verdict::RefusedAsLossy, ours),
            (Err(ours), Ok(_)) => (Verdict::OnlyKrmwasmRefuses, ours),
            (Ok(_), Err(theirs)) => (Verdict::OnlyKustomizeRefuses, theirs),
        })
    }
}

fn data(text: &str) -> Option<Vec<serde_yaml::Value>> {
    serde_yaml::Deserializer::from_str(text)
        .map(|one| serde_yaml::Value::deserialize(one).ok())
        .collect()
}

fn first_difference(ours: &str, theirs: &str) -> String {
    let same = ours.lines().zip(theirs.lines()).take_while(|(a, b)| a == b).count();
    let [ours, theirs] = [ours, theirs].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
    format!("line {}\n  kustomize: {theirs}\n  krmwasm:   {ours}", same + 1)
}
