//! A function's random bytes are repeatable, so they are secret only if their seed is.

use krmwasm_sandbox::{Ending, Invocation};
use krmwasm_yaml::json;

use super::{ConfigSource, Step, returned};
use crate::error::{Category, Error, Result};
use crate::package::{Item, KPTFILE};
use crate::resolve::{Function, Resolver};
use crate::secrets::{Known, values_in};

/// Each step of each package gets a stream of its own from the user's `secret`. It follows from how
/// the step is declared, which rendering does not change.
pub fn seed(secret: &[u8], step: &Step, items: &[Item]) -> Vec<u8> {
    let is_kptfile = |item: &&Item| {
        item.package() == step.package
            && item.origin.as_ref().is_some_and(|at| at.path() == KPTFILE)
    };
    let config = match &step.config {
        ConfigSource::None => json!(null),
        ConfigSource::Inline(config) => config.root().to_value(),
        ConfigSource::Path(path) => json!(path),
        ConfigSource::Selector(selector) => json!(selector),
        ConfigSource::Item(key) => {
            json!(items.iter().find(|item| item.key == *key).map(Item::label))
        }
    };
    let (package, label) = (items.iter().find(is_kptfile).map(Item::label), step.label());
    let declaration = json!([package, label.split(':').next(), step.args, config, step.selectors]);
    [declaration.to_string().as_bytes(), secret].concat()
}

/// The secret values in a function's output, if that can be read.
pub fn secrets_in(stdout: &[u8]) -> Known {
    let read = returned::read(stdout, |list| {
        let mut known = Known::default();
        for item in list.items() {
            known.extend(values_in(&item?));
        }
        Ok(Ok(known))
    });
    read.unwrap_or_default()
}

/// Fails if the secret `values` that `invocation` made depend on the public stream.
pub fn refuse_guessable(
    values: &[String],
    resolver: &Resolver<'_>,
    function: &Function,
    invocation: Invocation,
) -> Result<()> {
    let again = resolver.run(function, Invocation { seed: b"another".into(), ..invocation });
    if let Ending::OverLimit(limit) = again.ending {
        return Err(Error::new(format_args!("checking its randomness, the step {limit}"))
            .of(Category::Limit));
    }
    let again = secrets_in(&again.stdout);
    if values.iter().all(|value| again.has(value)) {
        return Ok(());
    }
    let message = "the function made a Secret's value from random bytes, which anyone can compute; \
                   pass `--seed-file FILE` with a secret of your own, or give the function the value";
    Err(Error::new(message).of(Category::Function))
}
