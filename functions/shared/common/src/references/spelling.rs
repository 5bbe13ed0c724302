//! References that share one string with their namespace or kind.

use super::Destination;
use super::kinds::Kind;

#[derive(Clone, Copy)]
pub enum Spelling {
    Name,
    /// The prefix, then maybe a namespace and the separator, then the name.
    Joined {
        prefix: &'static str,
        separator: char,
    },
    /// A comma-separated list of `GROUP/KIND/NAME` and `GROUP/namespaces/NAMESPACE/KIND/NAME`.
    Dependencies,
}

/// What a string says of one reference.
pub struct Parts<'a> {
    pub kind: Option<Kind<'a>>,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
}

type Decide<'a, 'd> = &'d mut dyn FnMut(Parts<'a>) -> Option<Destination<'a>>;

impl Spelling {
    /// `text` with each of its references at the destination that `decide` gives, if it gives any.
    pub fn respell<'a>(self, text: &'a str, decide: Decide<'a, '_>) -> Option<String> {
        match self {
            Self::Name => {
                Some(decide(Parts { kind: None, namespace: None, name: text })?.name.into())
            }
            Self::Joined { prefix, separator } => joined(text, prefix, separator, decide),
            Self::Dependencies => {
                let respell = |entry: &'a str| match dependency(entry.trim(), decide) {
                    Some(new) => entry.replacen(entry.trim(), &new, 1),
                    None => entry.to_owned(),
                };
                Some(text.split(',').map(respell).collect::<Vec<_>>().join(","))
            }
        }
    }
}

fn joined<'a>(
    text: &'a str,
    prefix: &str,
    separator: char,
    decide: Decide<'a, '_>,
) -> Option<String> {
    let rest = text.strip_prefix(prefix)?;
    let Some((namespace, name)) = rest.split_once(separator) else {
        let new = decide(Parts { kind: None, namespace: None, name: rest })?;
        return Some(format!("{prefix}{}", new.name));
    };
    let new = decide(Parts { kind: None, namespace: Some(namespace), name })?;
    Some(format!("{prefix}{}{separator}{}", new.namespace.unwrap_or(namespace), new.name))
}

fn dependency<'a>(entry: &'a str, decide: Decide<'a, '_>) -> Option<String> {
    let (group, namespace, kind, name) = match entry.split('/').collect::<Vec<_>>()[..] {
        [group, kind, name] => (group, None, kind, name),
        [group, "namespaces", namespace, kind, name] => (group, Some(namespace), kind, name),
        _ => return None,
    };
    let new = decide(Parts { kind: Some(Kind::new(group, kind)), namespace, name })?;
    let place = namespace.map(|old| format!("namespaces/{}/", new.namespace.unwrap_or(old)));
    Some(format!("{group}/{}{kind}/{}", place.unwrap_or_default(), new.name))
}
