//! When a guest must end: at its own time limit, or when its whole run is stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Limit;

/// Ends a run from outside: at a deadline, or on request. Clones share both.
#[derive(Clone, Debug)]
pub struct Stop {
    started: Instant,
    allowed: Duration,
    is_cancelled: Arc<AtomicBool>,
}

impl Stop {
    /// What [`Stop::default`] allows.
    pub const DEFAULT_TIME: Duration = Duration::from_secs(600);

    /// Allows this much time from now.
    pub fn after(allowed: Duration) -> Self {
        Self { started: Instant::now(), allowed, is_cancelled: Arc::default() }
    }

    /// Ends the run soon. Any thread may call it.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Why the run must end, if it must.
    pub fn check(&self) -> Result<(), Limit> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            Err(Limit::Cancelled)
        } else if self.started.elapsed() > self.allowed {
            Err(Limit::RunTime(self.allowed))
        } else {
            Ok(())
        }
    }
}

impl Default for Stop {
    fn default() -> Self {
        Self::after(Self::DEFAULT_TIME)
    }
}

/// One guest's own clock, so that concurrent guests cannot disturb each other.
#[derive(Clone)]
pub(crate) struct Deadline {
    started: Instant,
    allowed: Duration,
    run: Stop,
}

impl Deadline {
    pub fn after(allowed: Duration, run: Stop) -> Self {
        Self { started: Instant::now(), allowed, run }
    }

    pub fn check(&self) -> Result<(), Limit> {
        if self.started.elapsed() > self.allowed {
            return Err(Limit::Time(self.allowed));
        }
        self.run.check()
    }
}
