//! The matcher keys that describe one read: `read` and `printed`.

use super::kinds::hides_commands;
use super::pattern::Globs;
use super::verdict::Verdict;
use crate::document::{Node, Table};
use crate::event::path::covers;
use crate::event::{Event, Read};

#[derive(Debug, Clone)]
pub(super) struct ReadPattern {
    path: Option<Globs>,
    printed: Option<bool>,
}

impl ReadPattern {
    pub(super) const KEYS: [&'static str; 2] = ["read", "printed"];

    pub(super) fn read(table: &mut Table) -> ReadPattern {
        ReadPattern {
            path: table.optional("read", Globs::read_paths),
            printed: table.optional("printed", Node::boolean),
        }
    }

    pub(super) fn judge(&self, event: &Event) -> Verdict {
        Verdict::any(event.reads().iter().map(|read| self.judge_read(read)))
            .unless_hidden(hides_commands(event))
    }

    /// The path of the first read that matches.
    pub(super) fn find<'a>(&self, event: &'a Event) -> Option<&'a str> {
        event.reads().iter().find(|read| self.judge_read(read) == Verdict::Yes)?.path.as_deref()
    }

    fn judge_read(&self, read: &Read) -> Verdict {
        let path = self.path.as_ref().map_or(Verdict::Yes, |globs| {
            Verdict::of(read.path.as_ref(), |_| {
                read.names().any(|name| globs.matches_by(|glob| covers(glob, &name)))
            })
        });
        path.and(|| self.printed.is_none_or(|printed| printed == read.is_printed).into())
    }
}
