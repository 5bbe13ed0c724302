//! From standard input to standard output.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use krmwasm_model::{ListWriter, ResourceList, annotation};

use crate::{Config, Error, File, FromConfig, Report, Resource, Resources, Result};

/// A function that changes, adds or removes resources.
pub trait Mutator: FromConfig {
    /// The kind of its config. A ConfigMap serves too.
    const KIND: &str;

    /// Does the work. An `Err` or an error in `report` fails the step, and nothing is written.
    fn mutate(&self, items: &mut Resources, report: &mut Report) -> Result<()>;
}

/// A function that only reports.
///
/// ```
/// use krmwasm_sdk::prelude::*;
///
/// #[derive(Deserialize)]
/// struct RequireDigests {}
///
/// impl Validator for RequireDigests {
///     const KIND: &str = "RequireDigests";
///
///     fn validate(&self, items: &Resources, report: &mut Report) -> Result<()> {
///         for container in items.iter().flat_map(Resource::containers) {
///             let image = container.field("image");
///             if !image.require::<&str>()?.contains("@sha256:") {
///                 report.error(&image, "pin this by digest");
///             }
///         }
///         Ok(())
///     }
/// }
///
/// let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: b}]}}";
/// let run = krmwasm_sdk::test::validator::<RequireDigests>().file("pod.yaml", pod).run();
/// assert!(run.failed());
/// assert_eq!(run.findings(), ["error pod.yaml Pod/a spec.containers[0].image: pin this by digest"]);
/// ```
pub trait Validator: FromConfig {
    /// The kind of its config. A ConfigMap serves too.
    const KIND: &str;

    /// Does the work. An `Err` or an error in `report` fails the step.
    fn validate(&self, items: &Resources, report: &mut Report) -> Result<()>;
}

/// Runs a mutator as a program. Call it from `main`.
pub fn mutator<M: Mutator>() -> ExitCode {
    serve(mutate::<M>)
}

/// Runs a validator as a program. Call it from `main`.
pub fn validator<V: Validator>() -> ExitCode {
    serve(validate::<V>)
}

pub(crate) type Body = fn(&Config, &mut Resources, &mut Report) -> Result<()>;

pub(crate) fn mutate<M: Mutator>(
    config: &Config,
    items: &mut Resources,
    report: &mut Report,
) -> Result<()> {
    M::from_config(config, M::KIND)?.mutate(items, report)
}

pub(crate) fn validate<V: Validator>(
    config: &Config,
    items: &mut Resources,
    report: &mut Report,
) -> Result<()> {
    V::from_config(config, V::KIND)?.validate(items, report)
}

/// Output goes out in pieces of about this many bytes.
const PIECE: usize = 1 << 16;
const HEAP_STEP: usize = 64 << 20;

fn serve(body: Body) -> ExitCode {
    match answer(io::stdin().lock(), body, io::stdout().lock()) {
        Ok((items, report)) => {
            // The program ends here, which frees the items at once.
            std::mem::forget(items);
            if report.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// All that a function does, in the sandbox and in a unit test.
pub(crate) fn answer(
    input: impl Read,
    body: Body,
    mut output: impl Write,
) -> Result<(Resources, Report)> {
    let (mut items, mut report) = (read(input)?, Report::default());
    let config = Config::new(items.field("functionConfig"));
    if let Err(error) = body(&config, &mut items, &mut report) {
        report.push(error.into_finding());
    }
    for item in items.iter_mut().filter(|item| !item.document().is_item()) {
        if item.annotation(annotation::ID).is_some() {
            item.set(["metadata", "annotations", annotation::REBUILT], "true")?;
        }
    }
    let mut writer = ListWriter::lossless();
    for item in items.iter() {
        let defect = Resource::defect(item.root()).filter(|_| !File::is_wrapper(item.root()));
        defect.into_iter().for_each(|(_, defect)| report.error(item, defect));
        let text = writer.items();
        item.document().write_item(text);
        if text.len() >= PIECE {
            output.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    writer.findings(&report.findings);
    output.write_all(writer.finish().as_bytes())?;
    output.flush()?;
    Ok((items, report))
}

fn read(input: impl Read) -> Result<Resources> {
    let text = io::read_to_string(input)?;
    // One large step of growth is far cheaper than the allocator's many small ones.
    drop(std::hint::black_box(Vec::<u8>::with_capacity((text.len() * 4).min(HEAP_STEP))));
    ResourceList::read(&text, |list| {
        if !list.is_list() {
            return Err(Error::new("standard input must be a ResourceList"));
        }
        let items = list.items().map(|item| item.map(Resource::from)).collect::<Result<_, _>>()?;
        Ok(Resources { items, envelope: list.envelope })
    })
}
