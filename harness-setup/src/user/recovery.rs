//! Works out what is ours without a journal: it was lost, or the dotfiles came from another machine.
//!
//! A file is ours if the lock file has its digest, or if it matches what `sync` would write.
//! Settings entries are ours if their file runs our hook.

use std::collections::BTreeSet;
use std::io::BufReader;
use std::path::Path;

use harness_core::compile::UserCompilation;
use harness_core::install::{OnConflict, runs_our_hook};
use harness_core::lock::{self, Owned, read_details};
use harness_core::source::{self, SourceFile, read_lossy};

use super::journal::Journal;
use super::{Install, key};

impl Journal {
    pub(super) fn from_lock_file(folder: &Path) -> Journal {
        let file = source::open(&folder.join(lock::FILE)).ok();
        let details = file.and_then(|file| read_details(&mut BufReader::new(file)).ok());
        let files = details.into_iter().flat_map(|details| details.files);
        let mut journal = Journal { is_missing: true, ..Journal::default() };
        journal.installed.owned.files = files.map(|(path, digest)| (path, vec![digest])).collect();
        journal
    }
}

impl Install {
    /// If the journal is missing, claims the existing files that match what `sync` would write.
    pub fn recover(&mut self, stock: &[SourceFile]) {
        if !self.journal.is_missing {
            return;
        }
        let proposal = self.plan_sync(stock, OnConflict::Keep).proposal;
        if proposal.findings.has_errors() {
            return;
        }
        let Owned { mut files, mut settings, .. } = proposal.record.owned;
        files.retain(|path, _| proposal.steps.iter().all(|step| step.path != *path));
        settings.retain(|path, _| read_lossy(Path::new(path)).is_some_and(|it| runs_our_hook(&it)));
        self.journal.installed.owned.files.extend(files);
        self.journal.installed.owned.settings = settings;
        self.journal.folders = proposal.folders;
    }

    /// With no journal, the folders above our files, up to but excluding a link or a runtime's home.
    pub(super) fn recognised_folders(
        &self,
        compilation: &UserCompilation,
        owned: &Owned,
    ) -> BTreeSet<String> {
        let homes = compilation.runtimes.iter().filter_map(|runtime| runtime.user.as_ref());
        let homes = Vec::from_iter(homes.map(|user| user.home(&self.home)));
        let is_below = |folder: &&Path| {
            !folder.is_symlink()
                && homes.iter().chain([&self.home]).all(|it| !it.starts_with(folder))
        };
        let files = compilation.outputs.keys().filter(|_| self.journal.is_missing);
        let files = files.filter(|path| path.exists() && owned.files.contains_key(&key(path)));
        files.flat_map(|path| path.ancestors().skip(1).take_while(is_below)).map(key).collect()
    }
}
