//! The one place that changes the user's files.

use std::fs;
use std::io;
use std::path::Path;

use harness_core::install::{WriteError, draft_of, write_durably};
use harness_core::source::entries_in;
use harness_project::state;

use super::journal::{FILE, Journal, Pending};
use super::step::digest_of;
use super::{Install, Proposal, Step};

impl Install {
    /// Applies a proposal. If this fails or is killed, the next command resumes from the journal.
    pub fn commit(mut self, proposal: &Proposal) -> Result<(), WriteError> {
        let Proposal { steps, record, undo, folders, .. } = proposal;
        let is_settled = steps.is_empty() && *record == self.journal.installed;
        if is_settled && !self.was_interrupted() && undo.is_some() == self.journal.undo.is_some() {
            return Ok(());
        }
        self.remove_drafts();
        self.journal.folders.extend(folders.iter().cloned());
        let journal = self.folder.join(FILE);
        for path in steps.iter().map(|step| Path::new(&step.path)).chain([&*journal]) {
            let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
            self.journal.folders.extend(missing.map(|folder| folder.display().to_string()));
        }
        let states = |step: &Step| (step.path.clone(), [&step.before, &step.after].map(digest_of));
        let (states, process) = (steps.iter().map(states).collect(), std::process::id());
        self.journal.pending = Some(Pending { record: record.clone(), states, process });
        // Only a sync replaces the undo record now. A rollback keeps it until every step is done.
        if undo.as_ref().is_some_and(|undo| undo.is_open) {
            self.journal.undo.clone_from(undo);
        } else if let Some(earlier) = &mut self.journal.undo {
            earlier.is_open = false;
        }
        self.save().inspect_err(|_| self.remove_empty_folders())?;

        steps.iter().try_for_each(Step::apply)?;

        self.remove_empty_folders();
        let mut undo = undo.clone();
        undo.iter_mut().for_each(|undo| undo.is_open = false);
        self.journal = Journal { installed: record.clone(), pending: None, undo, ..self.journal };
        if !self.journal.is_empty() {
            return self.save();
        }
        fs::remove_file(&journal).map_err(|cause| failure(&journal, cause))?;
        self.remove_empty_folders();
        Ok(())
    }

    /// Writes the journal so that only the user can read it, since its copies of settings can hold API keys.
    fn save(&self) -> Result<(), WriteError> {
        let path = self.folder.join(FILE);
        let written = state::create_private(&self.folder)
            .and_then(|()| state::encode(&self.journal))
            .and_then(|bytes| write_durably(&path, &bytes, None, Some(0o600)));
        written.map_err(|cause| failure(&path, cause))
    }

    /// Removes the half-written copies that a killed command left.
    fn remove_drafts(&self) {
        let of_steps = self.journal.pending.iter().flat_map(|pending| {
            pending.states.keys().map(|path| draft_of(Path::new(path), pending.process))
        });
        let own = entries_in(&self.folder).map(|it| it.path());
        let own = own.filter(|path| path.extension().is_some_and(|end| end == "tmp"));
        of_steps.chain(own).map(fs::remove_file).for_each(drop);
    }

    /// A folder sorts before its subfolders, so reverse order removes them first.
    fn remove_empty_folders(&mut self) {
        self.journal.folders.iter().rev().map(fs::remove_dir).for_each(drop);
        self.journal.folders.retain(|folder| Path::new(folder).exists());
    }
}

fn failure(path: &Path, cause: io::Error) -> WriteError {
    WriteError { path: path.display().to_string(), cause }
}
