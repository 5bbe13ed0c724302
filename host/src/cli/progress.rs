//! A progress bar, for work that turns out to be long.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::monitor::Monitor;
use crate::report::escape;

const PATIENCE: Duration = Duration::from_millis(400);
const FRAME: Duration = Duration::from_millis(100);

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Only a terminal costs a thread, and that sleeps through a short run.
pub fn during<T>(monitor: &Monitor, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if lasts(PATIENCE) {
                draw(monitor, || lasts(FRAME));
            }
        });
        let _working = working;
        work()
    })
}

fn draw(monitor: &Monitor, goes_on: impl Fn() -> bool) {
    let style = ProgressStyle::with_template("[{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    let bar = ProgressBar::new(0).with_style(style).with_elapsed(PATIENCE);
    *SHOWN.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.clone());
    loop {
        let reading = monitor.reading().clone();
        bar.update(|state| {
            state.set_len(reading.planned.max(reading.done + reading.running.len()) as u64);
            state.set_pos(reading.done as u64);
        });
        let idle = if reading.done == 0 { "loading files and functions" } else { "" };
        bar.set_message(escape::terminal(reading.running.first().map_or(idle, |step| &step.1)));
        if !goes_on() {
            break;
        }
    }
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner).take();
    bar.finish_and_clear();
}

/// Takes the bar off the screen while `print` writes.
pub fn aside(print: impl FnOnce()) {
    match &*SHOWN.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
