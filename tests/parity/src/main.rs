//! `krmwasm-parity FOLDER...` compares every kustomization in or below each folder, and
//! `krmwasm-parity --random FOLDER COUNT` first writes that many random trees there.
//!
//! It runs the `kustomize` on the PATH, and the `krmwasm` beside itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use krmwasm_parity::{Programs, Verdict, write_random_tree};

fn add_kustomizations(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    found.extend(names.iter().any(|name| folder.join(name).is_file()).then(|| folder.into()));
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            add_kustomizations(&entry.path(), found)?;
        }
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let kustomize =
        env::split_paths(&path).map(|folder| folder.join("kustomize")).find(|own| own.is_file());
    let programs = Programs {
        krmwasm: env::current_exe()?.with_file_name("krmwasm"),
        kustomize: kustomize.ok_or("kustomize is not on the PATH")?,
    };
    let mut folders = Vec::new();
    match &Vec::from_iter(env::args().skip(1))[..] {
        [flag, folder, count] if flag == "--random" => {
            for seed in 0..count.parse()? {
                folders.push(write_random_tree(&Path::new(folder).join(seed.to_string()), seed)?);
            }
        }
        named => named.iter().try_for_each(|own| add_kustomizations(own.as_ref(), &mut folders))?,
    }
    if folders.is_empty() {
        return Err("name a folder that has kustomizations in or below it".into());
    }
    folders.sort();
    let mut counts = BTreeMap::<Verdict, usize>::new();
    for folder in folders {
        let (verdict, detail) = programs.compare(&folder)?;
        *counts.entry(verdict).or_default() += 1;
        if verdict > Verdict::NeedsNetwork || verdict == Verdict::SameData {
            println!("{verdict:?} {}: {}", folder.display(), detail.trim_end());
        }
    }
    counts.iter().for_each(|(verdict, count)| println!("{count:>6} {verdict:?}"));
    Ok(ExitCode::from(u8::from(counts.keys().any(|verdict| verdict.is_fault()))))
}
