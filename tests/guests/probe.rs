//! Passes its input through, and reports on stderr what it can see of its world.
//!
//! `s/OLD/NEW` edits the input, `draw` puts a random number for RANDOM in it, `input` shows it,
//! `read=PATH` and `write=PATH` try that file, and `world` shows all else that a program can observe.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut list = io::read_to_string(io::stdin())?;
    for argument in env::args().skip(1) {
        if let Some((old, new)) = argument.strip_prefix("s/").and_then(|rest| rest.split_once('/'))
        {
            list = list.replace(old, new);
        } else if let Some(path) = argument.strip_prefix("read=") {
            eprintln!("read {path}: {:?}", fs::read_to_string(path).map_err(|error| error.kind()));
        } else if let Some(path) = argument.strip_prefix("write=") {
            let attempts = [fs::write(path, "x"), fs::remove_file(path), fs::create_dir(path)];
            eprintln!("write {path}: {} succeeded", attempts.iter().flatten().count());
        } else if argument == "draw" {
            list = list.replace("RANDOM", &RandomState::new().hash_one(0).to_string());
        } else if argument == "input" {
            eprint!("{list}");
        } else if argument == "world" {
            eprintln!("args {:?}", env::args().collect::<Vec<_>>());
            eprintln!("env {:?}", env::vars().collect::<Vec<_>>());
            eprintln!("folder {:?}", env::current_dir());
            std::thread::sleep(Duration::from_secs(3600));
            eprintln!("time {:?}", SystemTime::now());
            eprintln!("random {}", RandomState::new().hash_one(0));
            walk(Path::new("/"))?;
        }
    }
    print!("{list}");
    Ok(())
}

fn walk(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        eprintln!("entry {} {} {:?}", path.display(), metadata.len(), metadata.modified());
        if metadata.is_dir() {
            walk(&path)?;
        }
    }
    Ok(())
}
