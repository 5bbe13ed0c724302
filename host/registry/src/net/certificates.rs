//! Reads a host's folders in `certs.d`.

use std::fs;
use std::path::{Path, PathBuf};

use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub struct Certificates {
    pub authorities: Vec<CertificateDer<'static>>,
    pub client: Option<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)>,
}

impl Certificates {
    /// Takes every `*.crt`, and the first `*.cert` with its `*.key`.
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let mut found = Self::default();
        for file in folders.iter().flat_map(|folder| sorted_files(folder)) {
            match file.extension().and_then(|extension| extension.to_str()) {
                Some("crt") => found.authorities.extend(chain(&file)?),
                Some("cert" | "key") if found.client.is_none() => {
                    let key = file.with_extension("key");
                    let chain = chain(&file.with_extension("cert"))?;
                    let key = PrivateKeyDer::from_pem_file(&key)
                        .map_err(|error| unusable(&key, error))?;
                    found.client = Some((chain, key));
                }
                _ => {}
            }
        }
        Ok(found)
    }
}

/// A folder that only the Docker daemon may list counts as empty.
fn sorted_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
}

fn chain(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect::<std::result::Result<Vec<_>, _>>)
    {
        Ok(chain) if chain.is_empty() => Err(unusable(file, pem::Error::NoItemsFound)),
        read => read.map_err(|error| unusable(file, error)),
    }
}

/// A parse error could quote a key, so it is not passed on.
fn unusable(file: &Path, error: pem::Error) -> Error {
    let problem = match error {
        pem::Error::Io(cause) => format!("cannot be read: {cause}"),
        _ => "is not in PEM format, or is encrypted".into(),
    };
    ErrorKind::Invalid.error(format!(
        "{} {problem}; a host's folder holds authorities as NAME.crt, and a client's certificate \
         and key as NAME.cert and NAME.key",
        file.display()
    ))
}
