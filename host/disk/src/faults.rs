//! The seam through which unit tests fail or kill a write. It compiles to nothing in the product.

use std::fs::File;
use std::io;

#[cfg(test)]
type Hook = Box<dyn FnMut(&'static str, Option<&File>) -> io::Result<()>>;

#[cfg(test)]
thread_local! {
    static HOOK: std::cell::RefCell<Option<Hook>> = const { std::cell::RefCell::new(None) };
}

/// Stands before each call that changes the disk.
pub(crate) fn point(name: &'static str) -> io::Result<()> {
    call_hook(name, None)
}

/// Stands before a call on an open file.
pub(crate) fn point_on(name: &'static str, file: &File) -> io::Result<()> {
    call_hook(name, Some(file))
}

fn call_hook(_name: &'static str, _file: Option<&File>) -> io::Result<()> {
    #[cfg(test)]
    HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook(_name, _file)))?;
    Ok(())
}

#[cfg(all(test, unix))]
pub(crate) fn with<T>(
    hook: impl FnMut(&'static str, Option<&File>) -> io::Result<()> + 'static,
    run: impl FnOnce() -> T,
) -> T {
    HOOK.set(Some(Box::new(hook)));
    let result = run();
    HOOK.set(None);
    result
}
