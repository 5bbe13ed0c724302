//! Wall time and peak memory of whole processes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::packages::Files;
use crate::{Bench, Result};

/// A child's peak memory starts at its parent's, so a fresh, small process starts each child.
pub const AS_PARENT: &str = "--as-parent";

const LEAST_SECONDS: f64 = 1.0;
const MOST_SECONDS: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub mebibytes: f64,
}

impl Sample {
    pub fn time(self) -> String {
        match self.seconds * 1000.0 {
            milliseconds @ ..100.0 => format!("{milliseconds:.1} ms"),
            milliseconds @ ..1000.0 => format!("{milliseconds:.0} ms"),
            _ => format!("{:.2} s", self.seconds),
        }
    }
}

type Check = Box<dyn Fn(&str, &Path) -> Result<()>>;

/// One command on one package.
pub struct Case {
    folder: PathBuf,
    files: Files,
    command: Vec<String>,
    cache: PathBuf,
    stdin: Option<PathBuf>,
    exit_code: i32,
    is_cold: bool,
    is_in_place: bool,
    check: Check,
}

impl Bench {
    /// `command` starts with a program on the PATH, or with `krmwasm`. `check` gets its standard
    /// output and its folder.
    pub fn case(
        &self,
        files: Files,
        command: &[&str],
        check: impl Fn(&str, &Path) -> Result<()> + 'static,
    ) -> Result<Case> {
        let folder = tempfile::tempdir_in(&self.scratch)?.keep().join("package");
        let program = |word: &&str| {
            if *word == "krmwasm" { self.binary.display().to_string() } else { (*word).to_owned() }
        };
        let case = Case {
            cache: folder.with_file_name("cache"),
            folder,
            files,
            command: command.iter().map(program).collect(),
            stdin: None,
            exit_code: 0,
            is_cold: false,
            is_in_place: false,
            check: Box::new(check),
        };
        case.write_files()?;
        Ok(case)
    }
}

impl Case {
    /// Starts every run with no cache.
    pub fn cold(mut self) -> Self {
        self.is_cold = true;
        self
    }

    /// Restores the files before every run.
    pub fn in_place(mut self) -> Self {
        self.is_in_place = true;
        self
    }

    pub fn exiting_with(mut self, code: i32) -> Self {
        self.exit_code = code;
        self
    }

    pub fn reading(mut self, stdin: &str) -> Result<Self> {
        fs::write(self.stdin.insert(self.folder.with_file_name("stdin")), stdin)?;
        Ok(self)
    }

    fn write_files(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        for (path, content) in &self.files {
            let path = self.folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            fs::write(path, content)?;
        }
        Ok(())
    }

    pub fn stdout(&self) -> Result<String> {
        Ok(fs::read_to_string(self.folder.with_file_name("stdout"))?)
    }

    fn sample(&self) -> Result<Sample> {
        if self.is_in_place {
            self.write_files()?;
        }
        if self.is_cold && self.cache.exists() {
            fs::remove_dir_all(&self.cache)?;
        }
        let mut parent = Command::new(std::env::current_exe()?);
        parent
            .arg(AS_PARENT)
            .args(&self.command)
            .current_dir(&self.folder)
            .env("KRMWASM_CACHE_DIR", &self.cache);
        parent.stdin(
            self.stdin.as_ref().map(File::open).transpose()?.map_or(Stdio::null(), Stdio::from),
        );
        let output = parent.output()?;
        let report: Vec<f64> =
            String::from_utf8(output.stdout)?.split_whitespace().flat_map(str::parse).collect();
        match report[..] {
            [code, seconds, cpu_seconds, mebibytes] if code == f64::from(self.exit_code) => {
                Ok(Sample { seconds, cpu_seconds, mebibytes })
            }
            _ => {
                let stderr =
                    fs::read_to_string(self.folder.with_file_name("stderr")).unwrap_or_default();
                let stderr: String = String::from_utf8(output.stderr)?
                    .chars()
                    .chain(stderr.chars())
                    .take(2000)
                    .collect();
                Err(format!("{:?} failed: {stderr}", self.command).into())
            }
        }
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder.with_file_name(""));
    }
}

/// The median of each case. They take turns, so that a busy machine slows them alike.
///
/// The first run warms up and has its output checked. It counts only if it was too long to repeat.
pub fn side_by_side<const N: usize>(cases: [&Case; N]) -> Result<[Sample; N]> {
    let mut samples = [const { Vec::<Sample>::new() }; N];
    for (case, samples) in cases.iter().zip(&mut samples) {
        let first = case.sample()?;
        (case.check)(&case.stdout()?, &case.folder)
            .map_err(|error| format!("{:?}: {error}", case.command))?;
        samples.extend(Some(first).filter(|first| first.seconds > MOST_SECONDS / 2.0));
    }
    for round in 0..25 {
        for (case, samples) in cases.iter().zip(&mut samples) {
            let spent: f64 = samples.iter().map(|sample| sample.seconds).sum();
            if spent < if round < 3 { MOST_SECONDS / 2.0 } else { LEAST_SECONDS } {
                samples.push(case.sample()?);
            }
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        samples[samples.len() / 2]
    }))
}

/// Runs `command`, and prints its exit code, seconds, CPU seconds and mebibytes.
pub fn as_parent(command: &[String]) -> Result<()> {
    let [program, args @ ..] = command else { return Err("no command".into()) };
    let mut child = Command::new(program);
    child.args(args).stdout(File::create("../stdout")?).stderr(File::create("../stderr")?);
    let started = Instant::now();
    let usage = child.spawn().map_err(|error| format!("{program}: {error}"))?.wait4()?;
    let (seconds, mebibytes) =
        (started.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1_048_576.0);
    let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    println!("{} {seconds} {cpu_seconds} {mebibytes}", usage.status.code().unwrap_or(-1));
    Ok(())
}
