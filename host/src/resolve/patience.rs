use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use krmwasm_sandbox::Stop;

use crate::error::{Result, bail};

/// How often a waiting run looks at its [`Stop`].
const GLANCE: Duration = Duration::from_millis(20);

/// Waits for work that cannot be interrupted, such as a pull or a compilation. If the run is stopped
/// first, the work goes on, and its result is there for the next run.
pub fn unless_stopped<T: Send + 'static>(
    stop: &Stop,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    stop.check()?;
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    loop {
        match receiver.recv_timeout(GLANCE) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => stop.check()?,
            Err(RecvTimeoutError::Disconnected) => bail!("loading the function crashed"),
        }
    }
}
