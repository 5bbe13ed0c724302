//! Several folders in one run: which they are, and running them side by side.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Scope};
use std::time::Instant;

use crate::error::{Error, Result, bail};
use crate::package::KPTFILE;
use crate::report::Report;
use crate::{Engine, Input, Invocation, Observer, Request, Step, StepReport, Work};

/// As for the pool's threads, which run guests too.
const STACK_SIZE: usize = 8 << 20;

/// The packages at or below `folder` that are in no other package, by name. Follows no symlink.
pub fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut packages, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        if folder.join(KPTFILE).is_file() {
            packages.push(folder.strip_prefix(".").unwrap_or(&folder).to_owned());
            continue;
        }
        let unreadable = |error| Error::from(error).context(format!("cannot list {folder:?}"));
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if entry.file_type().map_err(unreadable)?.is_dir() && !is_private(&entry.file_name()) {
                pending.push(entry.path());
            }
        }
    }
    if packages.is_empty() {
        bail!("there is no Kptfile in or below {folder:?}; check the path");
    }
    packages.sort();
    let named = |path: PathBuf| if path.as_os_str().is_empty() { ".".into() } else { path };
    Ok(packages.into_iter().map(named).collect())
}

/// Whether a name is Git's, or krmwasm's own during a write.
pub fn is_private(name: &std::ffi::OsStr) -> bool {
    name == ".git" || name.to_string_lossy().starts_with(".krmwasm-")
}

/// Runs each folder once, and reports in the given order. A folder that another one's run covers
/// is left out, or its steps would be applied twice.
pub fn run_all(
    engine: &Engine,
    request: &Request<'_>,
    folders: &[PathBuf],
    lanes: usize,
) -> Vec<Report> {
    let real: Vec<PathBuf> =
        folders.iter().map(|folder| folder.canonicalize().unwrap_or(folder.clone())).collect();
    let named: HashSet<&Path> = real.iter().map(PathBuf::as_path).collect();
    let covers_all_below =
        |folder: &&Path| !matches!(request.work, Work::Pipeline) || folder.join(KPTFILE).is_file();
    // Nested folders that remain would wait for each other's locks, in no fixed order.
    let (mut by_depth, mut seen) = (BTreeMap::<usize, Vec<_>>::new(), HashSet::new());
    for (order, (folder, real)) in folders.iter().zip(&real).enumerate() {
        let above: Vec<&Path> = real.ancestors().skip(1).filter(|a| named.contains(a)).collect();
        if seen.insert(real) && !above.iter().any(covers_all_below) {
            by_depth.entry(above.len()).or_default().push((order, folder));
        }
    }
    let (started, (done, reports)) = (Instant::now(), mpsc::channel());
    for folders in by_depth.values().rev() {
        let queue =
            Queue { engine, request, folders, next: AtomicUsize::new(0), started, done: &done };
        thread::scope(|scope| {
            (1..lanes.min(folders.len())).for_each(|_| queue.add_lane(scope));
            queue.work(scope);
        });
    }
    reports.try_iter().collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Folders are taken by plain threads, so that no worker of the pool ever waits for a folder's lock.
struct Queue<'a> {
    engine: &'a Engine,
    request: &'a Request<'a>,
    folders: &'a [(usize, &'a PathBuf)],
    next: AtomicUsize,
    started: Instant,
    done: &'a Sender<(usize, Report)>,
}

impl Queue<'_> {
    fn add_lane<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        // Without it, the other lanes do the work.
        let _ =
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || self.work(scope));
    }

    /// A lane that has to wait for another process hands its place to a new one.
    fn work<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        let is_relieved = AtomicBool::new(false);
        let relieve = || {
            if !is_relieved.swap(true, Ordering::Relaxed) {
                self.add_lane(scope);
            }
        };
        let observer = &Lane { observer: self.request.observer, relieve: &relieve };
        while let Some((order, folder)) =
            self.folders.get(self.next.fetch_add(1, Ordering::Relaxed))
        {
            let started_after = self.started.elapsed();
            let input = Input::Folder((*folder).clone());
            let report = self.engine.run(&Request { input, observer, ..self.request.clone() });
            let _ = self.done.send((*order, Report { items: Vec::new(), started_after, ..report }));
        }
    }
}

/// Passes everything on, and tells of a wait.
struct Lane<'a> {
    observer: &'a dyn Observer,
    relieve: &'a (dyn Fn() + Sync),
}

impl Observer for Lane<'_> {
    fn waiting_for(&self, folder: &Path) {
        self.observer.waiting_for(folder);
        (self.relieve)();
    }

    fn planned(&self, steps: usize) {
        self.observer.planned(steps);
    }

    fn step_started(&self, step: &Step) {
        self.observer.step_started(step);
    }

    fn invoking(&self, step: &Step, invocation: &Invocation) -> Result<()> {
        self.observer.invoking(step, invocation)
    }

    fn step_ended(&self, report: &StepReport) {
        self.observer.step_ended(report);
    }
}
