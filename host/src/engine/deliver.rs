//! Gives a run's outcome to where its request wants it.

use krmwasm_disk::ChangeSet;
use krmwasm_model::tracking;

use super::{Job, Output, Save, Work};
use crate::error::{Error, Result};
use crate::package::stream::{self, Form};
use crate::package::{Item, KPTFILE, Removal, Sources};
use crate::pipeline::{State, save_step};
use crate::report::Report;

impl Job<'_> {
    pub(super) fn deliver(
        &self,
        state: &mut State,
        sources: &Sources,
        form: Option<Form>,
        report: &mut Report,
    ) -> Result<()> {
        let findings = || {
            report.steps.iter().flat_map(|step| &step.findings).map(|placed| placed.finding.clone())
        };
        match (&self.request.output, form) {
            // A caller that sent a ResourceList reads the results from the answer, also after a failure.
            (Output::InPlace, Some(form)) => {
                report.stdout =
                    stream::write(&state.items, &form, &findings().collect::<Vec<_>>())?;
            }
            (Output::InPlace, None) if report.has_failed() => {
                report.changes = sources.changes(&state.items, &state.files, Removal::Keep)?;
                commit(sources, report)?;
            }
            (Output::InPlace | Output::DryRun, _) => {
                self.save(&mut state.items, report)?;
                report.changes = sources.changes(&state.items, &state.files, Removal::Delete)?;
                let holders = state.items.iter().flat_map(|item| &item.origin).map(|at| &at.file);
                let written = report.steps.iter().flat_map(|step| &step.files);
                report.files = holders.chain(written).cloned().collect();
                match (&self.request.output, &sources.snapshot) {
                    (Output::DryRun, Some(snapshot)) => snapshot.check(&change_set(report))?,
                    _ => commit(sources, report)?,
                }
            }
            (Output::ResourceList(config), form) => {
                let form = Form::resource_list(form, config.clone());
                report.stdout = stream::write(&state.items, &form, &[])?;
            }
            (Output::Unwrap, _) => {
                stream::strip(&mut state.items);
                if !matches!(self.request.work, Work::Nothing) {
                    // As from kpt, what was rendered comes first, and the recipes for it last.
                    state.items.sort_by_key(|item| item.root().text_at(["kind"]) == Some(KPTFILE));
                }
                report.stdout = stream::unwrap(&state.items);
            }
            (Output::NewFolder(folder), _) => {
                stream::strip(&mut state.items);
                for item in state.items.iter_mut().filter(|item| item.origin.is_none()) {
                    item.origin = Some(sources.origin(tracking::default_path(item.root()), None));
                }
                krmwasm_disk::write_new_dir(folder, sources.contents(&state.items, &state.files)?)?;
            }
        }
        Ok(())
    }

    fn save(&self, items: &mut [Item], report: &mut Report) -> Result<()> {
        if let (Some(Save { role, function, config_path }), Work::Function(step)) =
            (&self.request.save, &self.request.work)
            && !save_step(items, step, *role, function.clone(), config_path.as_deref())?
        {
            report
                .warnings
                .push(Error::new("the function was not saved, since there is no Kptfile here"));
        }
        Ok(())
    }
}

fn change_set(report: &Report) -> ChangeSet {
    let mut set = ChangeSet::new();
    for change in &report.changes {
        match &change.after {
            Some(content) => set.write(&change.path, content.as_slice()),
            None => set.delete(&change.path),
        }
    }
    set
}

fn commit(sources: &Sources, report: &mut Report) -> Result<()> {
    if let Some(snapshot) = &sources.snapshot {
        krmwasm_disk::commit(snapshot, change_set(report))?;
        report.is_written = true;
    }
    Ok(())
}
