//! Applies the stock rules to what scripts wrote, in a project that does not watch the tree around its calls.
//!
//! The tree is read only at a stop, a commit or a push. The journal of the session's calls tells whose each file is.

use std::path::Path;
use std::time::Instant;

use harness_core::change::FileChange;
use harness_core::event::Event;
use harness_core::event::path::slashed;
use harness_project::changes::{Held, Rewrite, discount_existing, objects, reflog, status};
use harness_project::state::writes::{Mark, Stamp, Version, content_key};

use super::losses::cannot_track;
use super::review;
use crate::context::HookContext;
use crate::objection::Objection;
use crate::opinion::{Opinion, Opinions, Ruling};
use crate::stake::Authorship;
use crate::tree::LOOK;

/// Puts the session's own offending files into its ledger, where [`due`](super::due) finds them.
pub(in crate::policies) fn record(context: &HookContext) -> Opinions {
    let mut watchers = context.project.enforcement.guards.iter().filter(|it| it.watches).peekable();
    if watchers.peek().is_none() || !watchers.all(|guard| guard.watches_when_due) {
        return Ok(Vec::new());
    }
    let marks = Mark::all(&context.session);
    // What an editing tool wrote was judged before it ran.
    if !marks.iter().any(|mark| mark.creates) {
        return Ok(Vec::new());
    }
    let (root, authorship) = (context.tree_root(), Authorship::of(&marks));
    let touched = touched(root, &authorship).unwrap_or_default();
    if objections_to(context, &touched).is_empty() {
        return Ok(Vec::new());
    }
    let touched =
        discount_existing(touched.clone(), root, Instant::now() + LOOK / 2).unwrap_or(touched);
    let objections = objections_to(context, &touched);
    let offends = |path: &str| {
        objections.iter().flat_map(|it| &it.breaches).any(|it| it.path.as_deref() == Some(path))
    };
    let own = touched.into_iter().filter(|it| offends(&it.path) && is_own(root, it, &authorship));
    let own = Vec::from_iter(own);
    let doubtful = objections.into_iter().filter_map(|mut objection| {
        objection
            .breaches
            .retain(|breach| own.iter().all(|it| Some(&it.path) != breach.path.as_ref()));
        remark(context, objection)
    });
    let mut opinions = Vec::from_iter(doubtful);
    if !own.is_empty() {
        let recorded = context.tracker().and_then(|tracker| {
            tracker.update(|ledger| {
                let news = Vec::from_iter(own.into_iter().filter(|it| !ledger.explains(root, it)));
                ledger.has_turn_changed |= !news.is_empty();
                tracker.adopt(ledger, root, news);
            })
        });
        opinions.extend(recorded.err().and_then(|error| cannot_track(context, &error)));
    }
    Ok(opinions)
}

fn objections_to<'a>(context: &'a HookContext, rewrites: &[Rewrite]) -> Vec<Objection<'a>> {
    let files = rewrites.iter().cloned().map(FileChange::from);
    review::objections(context, &Event::effect(files.collect(), None)).collect()
}

/// The files that last changed during one of the session's calls, and are uncommitted or were committed by a script.
fn touched(root: &Path, authorship: &Authorship) -> Option<Vec<Rewrite>> {
    let deadline = Instant::now() + LOOK;
    let mut files = status::of(root, deadline).ok()?.files;
    let committed = reflog::committed(root, |stamp| authorship.saw_born(stamp), deadline);
    files.extend(committed.unwrap_or_default());
    files.retain(|path, _| {
        root.join(path).symlink_metadata().is_ok_and(|it| authorship.saw_changed(Stamp::of(&it)))
    });
    let committed =
        objects::read(root, &Vec::from_iter(files.values().map(Option::as_ref)), deadline).ok()?;
    let in_time = files.keys().zip(committed).take_while(|_| Instant::now() < deadline);
    Some(
        in_time
            .map(|(path, old)| Rewrite {
                path: slashed(path),
                old,
                new: Held::at(&root.join(path)),
            })
            .collect(),
    )
}

fn is_own(root: &Path, Rewrite { path, old, .. }: &Rewrite, authorship: &Authorship) -> bool {
    let (path, committed) =
        (root.join(path), old.content.as_text().filter(|text| !text.is_empty()));
    let kept = Vec::from_iter(committed.map(|text| content_key(text.as_bytes())));
    let wrote = |file| authorship.wrote(&path, Version::of(&path, &file), &kept, kept.is_empty());
    path.symlink_metadata().is_ok_and(wrote)
}

/// A file that a person may have edited too never blocks a stop. Committing it is the agent's own act, though.
fn remark(context: &HookContext, objection: Objection) -> Option<Opinion> {
    let rule = objection.guard.rule.clone();
    let problem = format!("a file that changed during this session breaks the rule `{rule}`");
    if context.call().is_none() {
        let is_told = |key| !context.session.is_first(&format!("breach {key}"));
        return Some(objection.without(is_told)?.noticed(&problem));
    }
    let ledger = context.tracker().ok()?.ledger();
    let objection = objection.unaccepted(&ledger).filter(Objection::holds_back)?;
    context.tree.shown.borrow_mut().extend(objection.keys());
    Some(objection.ruled(Ruling::Ask, &format!("This needs the user's approval, as {problem}.")))
}
