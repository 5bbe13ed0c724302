//! Reading, writing and seeking through descriptors.

use std::sync::Arc;

use wasmtime_wasi::p1::types::{CiovecArray, Errno, Fd, IovecArray, Whence};
use wiggle::GuestMemory;

use super::descriptors::Object;
use super::{Guest, Result, copy_out};
use crate::{Limit, Limits};

/// Buffers past this many make a short read or write, as `IOV_MAX` allows.
const MAX_BUFFERS: usize = 1024;

pub struct Streams {
    pub stdin: Arc<Vec<u8>>,
    pub stdout: Output,
    pub stderr: Output,
}

impl Streams {
    pub fn new(stdin: Arc<Vec<u8>>, limits: &Limits) -> Self {
        let output = |capacity, limit| Output { bytes: Vec::new(), capacity, limit };
        let mut stdout = output(limits.stdout, Limit::Stdout);
        // Most functions print a little more than they read.
        stdout.bytes.reserve(stdin.len() + stdin.len() / 4);
        Self { stdin, stdout, stderr: output(limits.stderr, Limit::Stderr) }
    }
}

pub struct Output {
    pub bytes: Vec<u8>,
    capacity: u64,
    limit: fn(u64) -> Limit,
}

impl Output {
    pub fn room(&self) -> u64 {
        self.capacity - self.bytes.len() as u64
    }

    /// Keeps what fits, so that the start of a flood can be shown.
    fn append(&mut self, bytes: &[u8]) -> Result<(), Limit> {
        let fits = self.room().min(bytes.len() as u64) as usize;
        self.bytes.extend_from_slice(&bytes[..fits]);
        if fits < bytes.len() {
            return Err((self.limit)(self.capacity));
        }
        Ok(())
    }
}

impl Guest {
    pub(super) fn output(&mut self, fd: Fd) -> Result<&mut Output, Errno> {
        match self.descriptors.get(fd)?.object {
            Object::Stdout => Ok(&mut self.streams.stdout),
            Object::Stderr => Ok(&mut self.streams.stderr),
            _ => Err(Errno::Badf),
        }
    }

    pub(super) fn write(
        &mut self,
        memory: &GuestMemory<'_>,
        fd: Fd,
        buffers: CiovecArray,
    ) -> Result<u32> {
        self.deadline.check()?;
        let output = self.output(fd)?;
        let mut total = 0u32;
        for buffer in buffers.iter().take(MAX_BUFFERS) {
            let buffer = memory.read(buffer?)?;
            let Some(sum) = total.checked_add(buffer.buf_len) else {
                break;
            };
            output.append(&memory.as_cow(buffer.buf.as_array(buffer.buf_len))?)?;
            total = sum;
        }
        Ok(total)
    }

    pub(super) fn read(
        &mut self,
        memory: &mut GuestMemory<'_>,
        fd: Fd,
        buffers: IovecArray,
    ) -> Result<u32> {
        self.deadline.check()?;
        let descriptor = self.descriptors.get(fd)?;
        let contents = match descriptor.object {
            Object::Stdin => &self.streams.stdin,
            Object::Node(_) => self.files.contents(descriptor.seekable()?)?,
            Object::Stdout | Object::Stderr => return Err(Errno::Badf.into()),
        };
        let count = scatter(memory, contents, descriptor.position, buffers)?;
        descriptor.position += u64::from(count);
        Ok(count)
    }

    pub(super) fn read_at(
        &mut self,
        memory: &mut GuestMemory<'_>,
        fd: Fd,
        buffers: IovecArray,
        offset: u64,
    ) -> Result<u32> {
        self.deadline.check()?;
        let file = self.descriptors.get(fd)?.seekable()?;
        scatter(memory, self.files.contents(file)?, offset, buffers)
    }

    pub(super) fn seek(&mut self, fd: Fd, offset: i64, whence: Whence) -> Result<u64> {
        let descriptor = self.descriptors.get(fd)?;
        let size = descriptor.seekable()?.size();
        let from = match whence {
            Whence::Set => 0,
            Whence::Cur => descriptor.position,
            Whence::End => size,
        };
        descriptor.position = from
            .checked_add_signed(offset)
            .filter(|position| i64::try_from(*position).is_ok())
            .ok_or(Errno::Inval)?;
        Ok(descriptor.position)
    }
}

fn scatter(
    memory: &mut GuestMemory<'_>,
    contents: &[u8],
    offset: u64,
    buffers: IovecArray,
) -> Result<u32> {
    let rest = &contents[offset.min(contents.len() as u64) as usize..];
    let mut total = 0;
    for buffer in buffers.iter().take(MAX_BUFFERS) {
        let buffer = memory.read(buffer?)?;
        let capacity = buffer.buf_len.min(u32::MAX - total);
        total += copy_out(memory, &rest[total as usize..], buffer.buf, capacity)?;
    }
    Ok(total)
}
