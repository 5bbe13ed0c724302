//! Finds a step's config when the step starts.

use krmwasm_model::tracking::Stamp;
use krmwasm_model::{Resource, Selector};
use krmwasm_yaml::{Document, Map, json};

use super::{ConfigSource, State, Step};
use crate::error::{Error, Location, Result, bail};
use crate::package::{Item, Origin, Overlay, Sources, Text, paths};
use crate::suggest::near_miss;

const CANDIDATES_SHOWN: usize = 10;
pub const INLINE_NAME: &str = "function-input";

/// The config that kpt makes of a `configMap`, or of `key=value` arguments.
pub fn inline_config<'a>(
    kind: &str,
    data: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Document {
    let data: Map<_, _> = data.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
    let config =
        json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": INLINE_NAME}, "data": data});
    Document::from_value(&config)
}

pub struct Config {
    /// As the function gets it.
    pub document: Document,
    /// Its position among the items, if it is one of them.
    pub item: Option<usize>,
}

/// `kinds` are those that the function declares.
pub fn find(
    step: &Step,
    kinds: &[String],
    sources: &Sources,
    state: &State,
) -> Result<Option<Config>> {
    let items = &state.items;
    let position = match &step.config {
        ConfigSource::None => return Ok(None),
        ConfigSource::Inline(document) => {
            return Ok(Some(Config { document: (**document).clone(), item: None }));
        }
        ConfigSource::Path(path) => match by_path(step, path, sources, items)? {
            Some(position) => position,
            None => {
                return from_file(step, path, sources, &state.files)
                    .map(|document| Some(Config { document, item: None }));
            }
        },
        ConfigSource::Selector(selector) => by_selector(step, selector, kinds, items)?,
        ConfigSource::Item(key) => match items.iter().position(|item| item.key == *key) {
            Some(position) => position,
            None => bail!("an earlier step deleted the config that declares this function"),
        },
    };
    let item = &items[position];
    let stamp = Stamp { id: None, ..item.stamp(&step.package) };
    Ok(Some(Config {
        document: stamp.apply(item.document.clone_for_editing())?,
        item: Some(position),
    }))
}

fn by_path(step: &Step, path: &str, sources: &Sources, items: &[Item]) -> Result<Option<usize>> {
    let origin = sources.origin(paths::join(&step.package, path), None);
    if origin.package() != step.package {
        bail!(
            "the config {path:?} belongs to the subpackage {:?}; move it into this package",
            origin.package()
        );
    }
    let is_there =
        |place: &Option<Origin>| place.as_ref().is_some_and(|own| own.file == origin.file);
    // An earlier step may have moved it.
    let has_stayed = items.iter().any(|item| is_there(&item.origin));
    let is_config = |item: &Item| is_there(if has_stayed { &item.origin } else { &item.source });
    let mut positions = (0..items.len()).filter(|position| is_config(&items[*position]));
    match (positions.next(), positions.next()) {
        (_, Some(_)) => bail!(
            "the config {path:?} holds several resources; pick one with `configSelector` instead"
        ),
        (position, None) => Ok(position),
    }
}

/// For a config that is not among the items, such as one in `.krmignore`.
fn from_file(step: &Step, path: &str, sources: &Sources, written: &Overlay) -> Result<Document> {
    let place = Location::in_package(&paths::join(&step.package, path));
    let written = written.get(&place.file).cloned().flatten();
    let bytes = written.map_or_else(|| sources.read(&step.package, path), Ok).map_err(|error| {
        let (folder, name) = paths::split(&place.file);
        let siblings = sources
            .snapshot
            .as_ref()
            .and_then(|snapshot| snapshot.list(folder).ok())
            .unwrap_or_default();
        let hint = near_miss(name, siblings.iter().map(|entry| &*entry.name));
        Error::new(format_args!("cannot read the config: {}{hint}", error.message))
    })?;
    let document = Text::parse_one(&bytes, &place)?;
    let is_list = document.root().text_at(["kind"]) == Some("List");
    match Resource::defect(document.root()).filter(|_| !is_list) {
        Some((node, defect)) => Err(place.of(node).error(defect)),
        None => Ok(document),
    }
}

fn by_selector(
    step: &Step,
    selector: &Selector,
    kinds: &[String],
    items: &[Item],
) -> Result<usize> {
    let has_kind = |item: &Item| {
        let kind = item.root().text_at(["kind"]).unwrap_or_default();
        if selector.kind.is_empty() {
            kinds.is_empty() || kinds.iter().any(|own| own == kind)
        } else {
            selector.kind == kind
        }
    };
    let own: Vec<usize> =
        (0..items.len()).filter(|at| items[*at].package() == step.package).collect();
    let of_kind: Vec<usize> = own.iter().copied().filter(|at| has_kind(&items[*at])).collect();
    let matches: Vec<usize> =
        of_kind.iter().copied().filter(|at| selector.matches(items[*at].root())).collect();
    let wanted = serde_json::to_string(selector)?;
    match matches[..] {
        [only] => Ok(only),
        [] => {
            let (typed, path, among): (_, &[&str], _) = if of_kind.is_empty() {
                (&selector.kind, &["kind"], &own)
            } else {
                (&selector.name, &["metadata", "name"], &of_kind)
            };
            let hint =
                near_miss(typed, among.iter().filter_map(|at| items[*at].root().text_at(path)));
            let narrowed = if selector.kind.is_empty() && !kinds.is_empty() {
                kinds.join(" or ")
            } else {
                "resource".into()
            };
            bail!(
                "no {narrowed} of this package matches the config selector {wanted}{hint}{}",
                list(&of_kind, items)
            )
        }
        _ => bail!(
            "{} resources match the config selector {wanted}; narrow it to one{}",
            matches.len(),
            list(&matches, items)
        ),
    }
}

fn list(positions: &[usize], items: &[Item]) -> String {
    let describe = |item: &Item| match &item.origin {
        Some(origin) => format!("\n  candidate: {} in {}", item.label(), origin.file),
        None => format!("\n  candidate: {}", item.label()),
    };
    let shown: String =
        positions.iter().take(CANDIDATES_SHOWN).map(|at| describe(&items[*at])).collect();
    match positions.len().saturating_sub(CANDIDATES_SHOWN) {
        0 => shown,
        more => format!("{shown}\n  and {more} more"),
    }
}
