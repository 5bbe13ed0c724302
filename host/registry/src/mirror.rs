//! Pulling from another place than the one that a package names.

use std::str::FromStr;

use crate::reference::looks_like_host;
use crate::{Error, ErrorKind, Reference, Result};

/// `FROM=TO`, where each side is a registry with an optional path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mirror {
    from: String,
    to: String,
}

impl FromStr for Mirror {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text.split_once('=').and_then(|(from, to)| prefix(from).zip(prefix(to)));
        sides.map(|(from, to)| Self { from, to }).ok_or_else(|| {
            ErrorKind::Invalid.error(
                "give FROM=TO, each a registry with an optional path and no scheme or tag, as in \
                 `ghcr.io=mirror.example.com/ghcr`",
            )
        })
    }
}

/// Spells the start of a name as [`Reference::name`] does.
fn prefix(text: &str) -> Option<String> {
    // Two more components make a whole name, to which Docker Hub adds no `library/`.
    const REST: &str = "/a/a";
    text.split('/').next().filter(|host| looks_like_host(host))?;
    let whole = Reference::from_name(&format!("{}{REST}", text.trim_end_matches('/'))).ok()?;
    whole.name().strip_suffix(REST).map(String::from)
}

/// The repository that stands in for `reference`'s, by the longest `FROM` that fits.
pub fn find(mirrors: &[Mirror], reference: &Reference) -> Result<Option<Reference>> {
    let name = reference.name();
    let fitting = mirrors.iter().filter_map(|mirror| {
        let rest = name.strip_prefix(&mirror.from)?;
        (rest.is_empty() || rest.starts_with('/')).then_some((mirror, rest))
    });
    let Some((mirror, rest)) = fitting.max_by_key(|(mirror, _)| mirror.from.len()) else {
        return Ok(None);
    };
    let name = format!("{}{rest}", mirror.to);
    if !name.contains('/') {
        // It would be taken for a repository on Docker Hub.
        return Err(ErrorKind::Invalid
            .error(format!("its mirror `{name}` names no repository; add a path to it")));
    }
    Reference::from_name(&name).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_prefix_of_whole_components_is_replaced() {
        let mirrors = ["a.io/team=t.io/x/", "A.io=m.io", "index.docker.io=hub.io", "b.io/f=m.io"]
            .map(|text| text.parse().unwrap());
        let find = |image: &str| find(&mirrors, &image.parse().unwrap());
        for (image, expected) in [
            ("a.io/f", Some("m.io/f")),
            ("a.io/team/f", Some("t.io/x/f")),
            ("a.io/team", Some("t.io/x")),
            ("a.io/teams/f", Some("m.io/teams/f")),
            ("f", Some("hub.io/library/f")),
            ("a.io:5000/f", None),
            ("a.io.example/f", None),
        ] {
            assert_eq!(find(image).unwrap().map(|found| found.name()).as_deref(), expected);
        }
        assert!(find("b.io/f").is_err());
    }

    #[test]
    fn both_sides_start_with_a_registry() {
        for text in ["a.io", "a.io=", "=b.io", "team=b.io", "a.io=https://b.io", "a.io/f:v1=b.io"] {
            assert!(text.parse::<Mirror>().is_err(), "{text}");
        }
    }
}
