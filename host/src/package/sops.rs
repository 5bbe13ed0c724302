//! SOPS seals a whole file with a MAC, and refuses to decrypt it after any change to its data.

use std::collections::BTreeMap;

use krmwasm_yaml::Node;

use super::{Item, Sources};
use crate::error::{Error, Location, Result};

fn is_sealed(root: Node<'_>) -> bool {
    root.get("sops").is_some_and(|sops| {
        sops.get("mac").is_some() && sops.text_at(["mac_only_encrypted"]) != Some("true")
    })
}

impl Sources {
    /// A sealed resource may end up only in the very bytes that it was loaded from.
    pub(super) fn refuse_broken_seals(
        &self,
        items: &[Item],
        after: &BTreeMap<String, Option<Vec<u8>>>,
    ) -> Result<()> {
        let sealed = items.iter().filter(|item| is_sealed(item.root()));
        let moves = sealed.filter_map(|item| Some((item.source.as_ref()?, item.origin.as_ref()?)));
        let mut moves: Vec<_> = moves.map(|(from, to)| (&from.file, &to.file)).collect();
        moves.sort();
        moves.dedup();
        moves.retain(|(from, to)| {
            self.files.get(*from).map(|source| &*source.bytes)
                != after.get(*to).and_then(Option::as_deref)
        });
        Error::unless_none(moves.into_iter().map(|(from, _)| {
            Location::in_package(from).error(
                "the run would change this SOPS file, which would then no longer decrypt; exclude it \
                 from the steps, encrypt it with `--mac-only-encrypted`, or print the outcome with `-o unwrap`",
            )
        }))
    }
}
