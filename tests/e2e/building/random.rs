//! Random trees of bases, overlays and components.

use std::fs;

use krmwasm_parity::{Verdict, write_random_tree};

use super::{programs, warning_of};
use crate::support::Package;

#[test]
fn kustomize_prints_the_same_bytes() {
    let (Some(programs), package) = (programs(), Package::new()) else { return };
    let mut built = 0;
    for seed in 0..150 {
        let folder = write_random_tree(&package.path(&seed.to_string()), seed).unwrap();
        let (verdict, detail) = programs.compare(&folder).unwrap();
        assert!(
            !verdict.is_fault() && verdict != Verdict::SameData,
            "{seed}: {verdict:?} {detail}"
        );
        built += usize::from(verdict == Verdict::SameBytes);
    }
    assert!(built > 80, "only {built} trees are valid");
}

/// A finding makes the build run again, with a step for each entry.
#[test]
fn a_traced_build_has_the_same_outcome() {
    let (package, mut traced) = (Package::new(), 0);
    for seed in 1000..1040 {
        let folder = write_random_tree(&package.path(&seed.to_string()), seed).unwrap();
        let (file, args) = (folder.join("kustomization.yaml"), ["build", folder.to_str().unwrap()]);
        let plain = package.run(&args);
        fs::write(folder.join("check.yaml"), warning_of("", &["kind"])).unwrap();
        fs::write(&file, fs::read_to_string(&file).unwrap() + "validators: [check.yaml]\n")
            .unwrap();
        let checked = package.run(&args);
        assert_eq!((plain.code, &plain.stdout), (checked.code, &checked.stdout), "{seed}");
        traced += usize::from(checked.stderr.contains("look"));
    }
    assert!(traced > 20, "only {traced} builds were traced");
}
