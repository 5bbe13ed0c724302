//! Linux's flush of a whole file system, and when it is the better way to flush many files.

use std::fs::{self, File};
use std::io;

use crate::faults;

/// ext4, XFS and Btrfs. On others, such as FUSE, the call may not reach the device.
const FILE_SYSTEMS: [u32; 3] = [0xef53, 0x5846_5342, 0x9123_683e];
/// Older kernels do not report a write that failed.
const FIRST_KERNEL: (u32, u32) = (5, 8);
/// The call also waits for other programs' writes, so there must be few.
const MAX_UNWRITTEN_KIB: u64 = 32 << 10;

pub(crate) fn suits(file: &File) -> bool {
    let text = |path| fs::read_to_string(path).unwrap_or_default();
    rustix::fs::fstatfs(file).is_ok_and(|found| FILE_SYSTEMS.contains(&(found.f_type as u32)))
        && kernel(&text("/proc/sys/kernel/osrelease")).is_some_and(|own| own >= FIRST_KERNEL)
        && unwritten_kib(&text("/proc/meminfo")).is_some_and(|kib| kib <= MAX_UNWRITTEN_KIB)
}

pub(crate) fn flush(file: &File) -> io::Result<()> {
    faults::point("flush file system")?;
    Ok(rustix::fs::syncfs(file)?)
}

fn kernel(release: &str) -> Option<(u32, u32)> {
    let mut numbers = release.split(|c: char| !c.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

fn unwritten_kib(meminfo: &str) -> Option<u64> {
    let field = |name| {
        let value = meminfo.lines().find_map(|line| line.strip_prefix(name))?;
        value.split_whitespace().next()?.parse::<u64>().ok()
    };
    field("Dirty:")?.checked_add(field("Writeback:")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_s_reports_are_understood() {
        assert_eq!(kernel("5.15.0-91-generic\n"), Some((5, 15)));
        assert_eq!(kernel(""), None);
        assert_eq!(unwritten_kib("Dirty:  40 kB\nWritebackTmp: 9 kB\nWriteback: 2 kB\n"), Some(42));
        assert_eq!(unwritten_kib(""), None);
    }
}
