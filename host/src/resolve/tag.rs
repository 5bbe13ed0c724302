//! Which of a built-in's listed versions a tag means.

/// `versions` are as `v0.2.1`, oldest first. A short tag means the last version that it is the start
/// of. An unlisted patch means the nearest one of its minor version: the highest below it, or else
/// the lowest.
pub fn nearest<'a>(tag: &str, versions: &'a [String]) -> Option<&'a str> {
    let wanted = numbers(tag)?;
    let (line, patch) = wanted.split_at(wanted.len().min(2));
    let listed = versions.iter().filter_map(|version| Some((numbers(version)?, version.as_str())));
    let mut in_line = listed.filter(|(numbers, _)| numbers.starts_with(line));
    let lowest = in_line.next()?;
    let reached = in_line.rfind(|(numbers, _)| patch.is_empty() || *numbers <= wanted);
    Some(reached.unwrap_or(lowest).1)
}

fn numbers(tag: &str) -> Option<Vec<u64>> {
    let parts = tag.strip_prefix('v').unwrap_or(tag).split('.');
    let number = |part: &str| part.parse().ok().filter(|number: &u64| number.to_string() == part);
    parts.map(number).collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() <= 3)
}

/// The minor versions among `versions`, as `v0.1, v0.2`.
pub fn minor_versions(versions: &[String]) -> String {
    let mut minors: Vec<_> =
        versions.iter().filter_map(|version| Some(version.rsplit_once('.')?.0)).collect();
    minors.dedup();
    minors.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_means_the_nearest_listed_patch_of_its_minor_version() {
        let versions = ["v0.1.2", "v0.1.4", "v0.2.1", "v0.2.10"].map(String::from);
        for (tag, expected) in [
            ("v0.1.4", Some("v0.1.4")),
            ("0.1.2", Some("v0.1.2")),
            ("v0.1.0", Some("v0.1.2")),
            ("v0.1.3", Some("v0.1.2")),
            ("v0.1.99", Some("v0.1.4")),
            ("v0.2.9", Some("v0.2.1")),
            ("v0.1", Some("v0.1.4")),
            ("v0", Some("v0.2.10")),
            ("v0.3.0", None),
            ("v1.1.2", None),
            ("v0.1.4-rc.1", None),
            ("v0.1.4.0", None),
            ("v0.1.04", None),
            ("main", None),
        ] {
            assert_eq!(nearest(tag, &versions), expected, "{tag}");
        }
        assert_eq!(minor_versions(&versions), "v0.1, v0.2");
    }
}
