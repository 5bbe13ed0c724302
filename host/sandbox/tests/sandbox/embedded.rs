//! Code that is compiled ahead of time.

use krmwasm_sandbox::{Embedded, Ending, Invocation, precompile};

use crate::{SANDBOX, exiting_with};

#[test]
#[allow(unsafe_code)]
fn precompiled_code_runs_at_any_alignment_and_outlives_other_copies() {
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let code = precompile(&exiting_with(7), &target).unwrap();
    for misalignment in [0, 1] {
        let space = vec![0; code.len() + 8192].leak();
        let start = space.as_ptr().align_offset(4096) + misalignment;
        let copy = &mut space[start..][..code.len()];
        copy.copy_from_slice(&code);
        // SAFETY: `precompile` made these bytes.
        let embedded = unsafe { Embedded::new(copy) };
        let module = SANDBOX.load_embedded(embedded).unwrap().unwrap();
        drop(SANDBOX.load_embedded(embedded).unwrap().unwrap());
        let other = krmwasm_sandbox::Sandbox::default();
        drop(other.load_embedded(embedded).unwrap().unwrap());
        assert_eq!(SANDBOX.run(&module, Invocation::default()).ending, Ending::Exited(7));
    }
}
