//! Standard input, output and error.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use crate::engine::Input;
use crate::error::{Error, Result};
use crate::report::paint::Paint;
use crate::report::text::{self, Verbosity};
use crate::report::{Report, escape};

/// Writes data. A reader that has gone, as with `| head`, is no failure.
pub fn out(bytes: impl AsRef<[u8]>) -> Result<()> {
    write_data(io::stdout().lock(), bytes.as_ref())
}

/// Colour would spoil data that is piped on, even where `CLICOLOR_FORCE` asks for it.
pub fn paint_for_data() -> Paint {
    Paint { has_colour: io::stdout().is_terminal() && paint_for(&io::stdout()).has_colour }
}

pub fn out_painted(text: &str, paint: Paint) -> Result<()> {
    if paint.has_colour {
        write_data(anstream::stdout().lock(), text.as_bytes())
    } else {
        out(text)
    }
}

fn write_data(mut stdout: impl Write, bytes: &[u8]) -> Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::from(error).context("cannot write the output"))
        }
        _ => Ok(()),
    }
}

/// Writes messages. If that fails, there is nowhere left to say so.
pub fn err(text: impl AsRef<str>) {
    super::progress::aside(|| drop(anstream::stderr().lock().write_all(text.as_ref().as_bytes())));
}

/// Colour on a terminal only, and as `NO_COLOR` and `CLICOLOR_FORCE` say.
fn paint_for(stream: &impl anstream::stream::RawStream) -> Paint {
    Paint { has_colour: anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never }
}

/// Writes the report for people.
pub fn report(reports: &[Report], verbosity: Verbosity) {
    let paint = paint_for(&io::stderr());
    let size = terminal_size::terminal_size_of(io::stderr());
    err(text::render(reports, verbosity, paint, size.map(|(width, _)| width.0.into())));
}

pub fn warn(message: &str) {
    err(format!("warning: {}\n", escape::terminal(message)));
}

pub fn announce_wait(folder: &Path) {
    err(format!(
        "waiting for another run on {}\n",
        escape::terminal(&folder.display().to_string())
    ));
}

/// Standard input, with the current folder as its package if that is one.
pub fn stdin_input() -> Result<Input> {
    let mut bytes = Vec::new();
    io::stdin()
        .lock()
        .take(crate::package::limits::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::from(error).context("cannot read standard input"))?;
    Ok(Input::Stream { bytes: bytes.into(), folder: Some(".".into()) })
}
