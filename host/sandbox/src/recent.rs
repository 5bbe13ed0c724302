//! Keeps the modules that were used last, ready to run.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::LoadError;

const MOST_MODULES: usize = 64;
/// Of wasm. Native code is two to four times as large.
const MOST_BYTES: usize = 256 << 20;

type Slot<T> = Arc<Mutex<Option<Result<T, LoadError>>>>;

struct Entry<T> {
    digest: String,
    size: usize,
    slot: Slot<T>,
}

/// The most recently used entry comes first.
pub(crate) struct Recent<T>(Mutex<VecDeque<Entry<T>>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    /// Threads that want one module wait for one `load`. A failure is kept only if the module is at fault.
    pub fn get(
        &self,
        digest: &str,
        size: usize,
        load: impl FnOnce() -> Result<T, LoadError>,
    ) -> Result<T, LoadError> {
        let slot = self.slot(digest, size);
        let mut kept = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = kept.take().unwrap_or_else(load);
        *kept = Some(outcome.clone())
            .filter(|outcome| !outcome.as_ref().is_err_and(LoadError::may_pass));
        outcome
    }

    fn slot(&self, digest: &str, size: usize) -> Slot<T> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries.iter().position(|entry| entry.digest == digest);
        let slot =
            known.and_then(|at| entries.remove(at)).map(|entry| entry.slot).unwrap_or_default();
        while !entries.is_empty()
            && (entries.len() >= MOST_MODULES
                || entries.iter().map(|entry| entry.size).sum::<usize>() + size > MOST_BYTES)
        {
            entries.pop_back();
        }
        entries.push_front(Entry { digest: digest.into(), size, slot: slot.clone() });
        slot
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Limit;

    #[test]
    fn only_a_failure_that_would_recur_is_kept() {
        let recent = Recent::default();
        let late = LoadError::OverLimit(Limit::CompileTime(Duration::ZERO));
        assert_eq!(recent.get("a", 1, || Err(late.clone())), Err(late));
        assert_eq!(recent.get("a", 1, || Ok(1)), Ok(1));
        assert_eq!(recent.get("a", 1, || Ok(2)), Ok(1));
        assert_eq!(recent.get("b", 1, || Err(LoadError::NoStart)), Err(LoadError::NoStart));
        assert_eq!(recent.get("b", 1, || Ok(3)), Err(LoadError::NoStart));
    }

    #[test]
    fn the_least_recently_used_modules_make_room() {
        let recent = Recent::default();
        for number in 0..=MOST_MODULES {
            assert_eq!(recent.get(&number.to_string(), 1, || Ok(number)), Ok(number));
            assert_eq!(recent.get("0", 1, || Ok(99)), Ok(0));
        }
        assert_eq!(recent.get("1", 1, || Ok(99)), Ok(99));
        assert_eq!(recent.get("large", MOST_BYTES, || Ok(7)), Ok(7));
        assert_eq!(recent.get("0", 1, || Ok(99)), Ok(99));
    }
}
