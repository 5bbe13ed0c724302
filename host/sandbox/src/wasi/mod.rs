//! WASI preview 1 over an [`Invocation`]. wasmtime-wasi decodes the calls; the answers are ours.
//!
//! The engine looks at the deadline only in loops and calls between guest functions, so each host
//! call whose cost the guest can choose looks at it too.

mod calls;
mod clock;
mod descriptors;
mod files;
mod listing;
mod poll;
mod random;
mod streams;
mod view;

use wasmtime_wasi::p1::types::Error;
use wiggle::{GuestMemory, GuestPtr};

use crate::limits::Growth;
use crate::stop::Deadline;
use crate::{Ending, Invocation, Limit, Outcome};

type Result<T, E = Error> = std::result::Result<T, E>;

/// The host's side of one running guest.
pub(crate) struct Guest {
    pub deadline: Deadline,
    pub growth: Growth,
    args: Strings,
    env: Strings,
    clock: clock::Clock,
    random: random::Random,
    descriptors: descriptors::Descriptors,
    files: files::Files,
    streams: streams::Streams,
}

impl Guest {
    pub fn new(invocation: Invocation) -> Self {
        let Invocation { args, env, stdin, mounts, seed, limits, stop } = invocation;
        let deadline = Deadline::after(limits.time, stop);
        Self {
            deadline: deadline.clone(),
            growth: Growth::new(limits),
            args: Strings::new(args.into_iter()),
            env: Strings::new(env.iter().map(|(name, value)| format!("{name}={value}"))),
            clock: clock::Clock::default(),
            random: random::Random::new(&seed),
            descriptors: descriptors::Descriptors::new(limits.open_files),
            files: files::Files::new(view::View::new(mounts), limits.file_data, deadline),
            streams: streams::Streams::new(stdin, &limits),
        }
    }

    pub fn into_outcome(self, ending: Ending) -> Outcome {
        let (stdout, stderr) = (self.streams.stdout.bytes, self.streams.stderr.bytes);
        Outcome { stdout, stderr, ending, used_randomness: self.random.is_used() }
    }
}

/// A limit ends the run, where an error number would let the guest carry on.
impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Error::trap(limit.into())
    }
}

/// The arguments or the environment, each with its closing NUL.
struct Strings(Vec<String>);

impl Strings {
    fn new(strings: impl Iterator<Item = String>) -> Self {
        Self(strings.map(|string| string + "\0").collect())
    }

    fn count_and_size(&self) -> Result<(u32, u32)> {
        let size: usize = self.0.iter().map(String::len).sum();
        Ok((self.0.len().try_into()?, size.try_into()?))
    }

    fn write(
        &self,
        memory: &mut GuestMemory<'_>,
        mut pointers: GuestPtr<GuestPtr<u8>>,
        mut buffer: GuestPtr<u8>,
    ) -> Result<()> {
        for string in &self.0 {
            memory.write(pointers, buffer)?;
            pointers = pointers.add(1)?;
            buffer = buffer.add(copy_out(memory, string.as_bytes(), buffer, u32::MAX)?)?;
        }
        Ok(())
    }
}

/// Copies as much of `bytes` as fits in the guest's buffer, and says how much that was.
fn copy_out(
    memory: &mut GuestMemory<'_>,
    bytes: &[u8],
    buffer: GuestPtr<u8>,
    capacity: u32,
) -> Result<u32> {
    let len = bytes.len().min(capacity as usize);
    memory.copy_from_slice(&bytes[..len], buffer.as_array(len as u32))?;
    Ok(len as u32)
}
