use std::collections::BTreeMap;

use krmwasm_sandbox::Mount;

use super::{Catalog, GivenSchemas, Step};
use crate::error::{Category, Error, Result, bail};
use crate::resolve::Function;

/// What the caller grants to every step.
#[derive(Default)]
pub struct Grants {
    /// Variables, as from `-e`. One with no value may be asked for, and is not set.
    pub env: BTreeMap<String, Option<String>>,
    /// Folders and files to read; see [`MountSpec::open`](super::MountSpec::open).
    pub mounts: Vec<Mount>,
    /// Files of schemas, for the steps that ask for those.
    pub openapi: Vec<GivenSchemas>,
    /// Maps config kinds to functions, beside each package's own catalogs.
    pub catalog: Catalog,
    /// A secret that keys the functions' randomness. Without one, they cannot make a Secret from that.
    pub seed: Option<Vec<u8>>,
}

impl Grants {
    /// `-e` wins over the step's `envs`, which win over the image's own. Sorted by name.
    pub(super) fn environment(
        &self,
        function: &Function,
        step: &Step,
    ) -> Result<Vec<(String, String)>> {
        let mut env: BTreeMap<String, String> = function.env.iter().cloned().collect();
        for entry in &step.envs {
            match entry.split_once('=') {
                Some(("", _)) => bail!("the entry {entry:?} in `envs` has no name; write NAME=value"),
                Some((name, value)) => drop(env.insert(name.into(), value.into())),
                None if self.env.contains_key(entry) => {}
                None => return Err(Error::new(format_args!(
                    "`envs` asks for {entry} from this machine; pass `-e {entry}` to allow that, or write {entry}=value"
                )).of(Category::Usage)),
            }
        }
        env.extend(
            self.env.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?))),
        );
        Ok(env.into_iter().collect())
    }
}
