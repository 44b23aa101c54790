//! Which checkout a call works in: the project's own, one of its worktrees, or another repository.

use std::path::{Path, PathBuf};

use harness_core::event::folder_of;
use harness_core::event::path::normalize;
use harness_core::shell::Command;
use harness_project::paths::{absolute, canonical};
use harness_project::worktrees::{checkout_holding, top_of};

use crate::context::HookContext;

impl HookContext {
    /// The project's folder in the checkout in which the call works, which may be a worktree.
    pub(crate) fn tree_root(&self) -> &Path {
        self.tree.root.get_or_init(|| {
            let named = self.tree.site.as_deref().and_then(|site| self.checkout_at(site));
            let of_the_last_command = || {
                self.checkout_at(&self.folder_of(self.hook.call_or_event()?.commands().last()?)?)
            };
            let checkout = named
                .or_else(|| self.busy_checkouts().next())
                .or_else(of_the_last_command)
                .or_else(|| self.checkout_at(self.hook.cwd.as_ref()?));
            checkout.unwrap_or_else(|| canonical(&self.project.root))
        })
    }

    /// The checkout of each command that may write, commit or push, from the last to the first.
    fn busy_checkouts(&self) -> impl Iterator<Item = PathBuf> {
        let call = self.hook.call_or_event().into_iter();
        let commands = call.flat_map(|call| call.commands().zip(call.writers()));
        let busy = commands.filter(|(command, (_, writer))| {
            writer.decides_content() || command.is_git(&["commit", "push"])
        });
        let mut folders = Vec::from_iter(busy.filter_map(|(command, _)| self.folder_of(command)));
        folders.dedup();
        folders.into_iter().rev().filter_map(|folder| self.checkout_at(&folder))
    }

    /// Whether the call may write in another checkout than [`Self::tree_root`], which it may first have to make.
    pub(crate) fn spans_checkouts(&self) -> bool {
        let makes_one =
            |it: &Command| it.is_git(&["worktree"]) && it.operands().any(|it| it == "add");
        let writes_in_a_new_one = self.event().is_some_and(|call| {
            let later = call.commands().zip(call.writers()).skip_while(|(it, _)| !makes_one(it));
            later.skip(1).any(|(_, (_, writer))| writer.decides_content())
        });
        writes_in_a_new_one || self.busy_checkouts().any(|it| it != self.tree_root())
    }

    /// Whether `folder` lies in the project's repository, or outside git, in the project.
    pub(crate) fn is_ours(&self, folder: &Path) -> bool {
        match top_of(&self.project.root) {
            Some(_) => self.checkout_at(folder).is_some(),
            None => folder.starts_with(canonical(&self.project.root)),
        }
    }

    /// The folder in which `command` runs, if the line shows it.
    pub(crate) fn folder_of(&self, command: &Command) -> Option<PathBuf> {
        let cwd = self.hook.cwd.as_ref().unwrap_or(&self.project.root);
        let folder = folder_of(command, &|path| absolute(path, cwd).to_string_lossy().into())?;
        Some(canonical(&normalize(&self.project.root.join(folder))))
    }

    fn checkout_at(&self, place: &Path) -> Option<PathBuf> {
        checkout_holding(place, &self.project.root).map(|checkout| canonical(&checkout))
    }
}
