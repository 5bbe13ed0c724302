//! A bar for each pull that is under way. A render has a bar of its own instead.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use krmwasm_registry::{Progress, ProgressFn, Request};

const TEMPLATE: &str = "pulling [{bar:24}] {bytes:>10} of {total_bytes:10} {wide_msg}";

#[derive(Default)]
struct Bars {
    all: MultiProgress,
    by_request: HashMap<Request, ProgressBar>,
}

/// There is one terminal, however many clients pull.
static BARS: LazyLock<Mutex<Bars>> = LazyLock::new(Mutex::default);

pub fn on_terminal() -> Option<ProgressFn> {
    io::stderr().is_terminal().then(|| Arc::new(show) as ProgressFn)
}

fn show(event: Progress<'_>) {
    let Bars { all, by_request } = &mut *BARS.lock().unwrap_or_else(PoisonError::into_inner);
    match event {
        Progress::Started { request } => {
            let style = ProgressStyle::with_template(TEMPLATE)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = all.add(ProgressBar::no_length().with_style(style.progress_chars("=> ")));
            bar.set_message(crate::report::escape::terminal(&request.to_string()));
            by_request.insert(request.clone(), bar);
        }
        Progress::Received { request, done, total } => {
            if let Some(bar) = by_request.get(request) {
                bar.set_length(total);
                bar.set_position(done);
            }
        }
        Progress::Finished { request } => {
            if let Some(bar) = by_request.remove(request) {
                bar.finish_and_clear();
            }
        }
    }
}
