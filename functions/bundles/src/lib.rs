//! One module holds many functions, which then share their code. It runs the one that it is called as.

use std::process::ExitCode;

/// A built-in's name, and its `main`.
pub type Entry = (&'static str, fn() -> ExitCode);

/// Runs the function that the program's name gives, as in `set-labels:v0.1.5`, or else its first argument.
pub fn dispatch(functions: &[Entry]) -> ExitCode {
    let named =
        |word: String| functions.iter().find(|(name, _)| word.split(':').next() == Some(name));
    if let Some((_, main)) = std::env::args().take(2).find_map(named) {
        return main();
    }
    let names: Vec<_> = functions.iter().map(|(name, _)| *name).collect();
    eprintln!("give one of these as the first argument: {}", names.join(", "));
    ExitCode::FAILURE
}
