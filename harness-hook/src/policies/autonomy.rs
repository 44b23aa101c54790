//! The `autonomy` stance: a shell line at or above its grade is put to the user.
//!
//! Below that grade there is no opinion, not an approval: the runtime's own permissions decide.
//! Where a call deletes or restores files, what is at [stake](crate::stake) corrects its grade.

use std::path::PathBuf;

use harness_core::event::path::within_project;
use harness_core::event::{Action, Call, Edit};
use harness_core::secret::mask;
use harness_core::shell::Script;
use harness_core::text::short_line;
use harness_project::paths::canonical;

use super::{credentials, own_work};
use crate::context::HookContext;
use crate::grade::{Grade, Verdict};
use crate::grading::{AXIS, Grading, floor};
use crate::opinion::{Opinions, Ruling};
use crate::stake::Stake;

const MOST_NAMED_FILES: usize = 5;

pub(super) fn judge(context: &HookContext) -> Opinions {
    let Some((call, variant)) = context.call().zip(variant(context)) else { return Ok(Vec::new()) };
    let (verdict, lost) = match &call.action {
        Action::Shell { line, script } => weigh(line, script, threshold(variant), context),
        _ => (None, lost_by_edit(call, context)),
    };
    let (grade, reason) = match (verdict, loss(&lost, context)) {
        (None, None) => return Ok(Vec::new()),
        (Some(Verdict { grade, reason, .. }), None) => (grade, reason),
        (Some(Verdict { grade, reason, .. }), Some(loss)) if grade > Grade::Local => {
            (Grade::Irreversible, format!("{reason}, and {loss}"))
        }
        (_, Some(loss)) => (Grade::Irreversible, loss),
    };
    let (grade, reason) = (grade.number(), mask(&reason));
    let question = format!(
        "Grade {grade} of 3: {reason}. Under `{AXIS} = \"{variant}\"` that needs the user's approval."
    );
    Ok(vec![Ruling::Ask(question).by(AXIS).because(format!("grade {grade} under {variant}"))])
}

/// The line's verdict if that reaches `threshold`, and the files whose work it would destroy.
fn weigh(
    line: &str,
    script: &Script,
    threshold: Grade,
    context: &HookContext,
) -> (Option<Verdict>, Vec<PathBuf>) {
    let (grading, place) = (Grading::new(&context.user, &context.project.config), context.place());
    let of_text = grading.grade(script, place);
    let Stake { lost, spared } = match of_text.grade {
        Grade::ReadOnly => Stake::default(),
        _ => Stake::of(script, &grading.parts(script, place), place, &context.session),
    };
    let grade = |script: &Script| grading.grade_sparing(script, place, &spared);
    let verdict = if spared.is_empty() { of_text } else { grade(script) };
    let shown = (verdict.grade >= threshold).then(|| {
        let hidden = without_credentials(line, script).map(|hidden| grade(&hidden));
        hidden.filter(|hidden| hidden.grade == verdict.grade).unwrap_or(verdict)
    });
    (shown, lost)
}

/// The files whose work a patch would destroy by deleting them. One that it moves or writes again stays.
fn lost_by_edit(call: &Call, context: &HookContext) -> Vec<PathBuf> {
    let stays = |path: &String| {
        call.steps.iter().any(|step| match &step.edit {
            Edit::Delete => false,
            Edit::CopyOf(source) => source == path,
            _ => step.path == *path,
        })
    };
    let deleted = call.steps.iter().filter(|step| step.edit == Edit::Delete && !stays(&step.path));
    let files =
        Vec::from_iter(deleted.map(|step| own_work::edited_file(&step.path, call, context)));
    if files.is_empty() {
        return files;
    }
    Stake::of_deleting(files, context.place(), &context.session).lost
}

/// The variant in force, if the stance is on.
pub(super) fn variant(context: &HookContext) -> Option<&str> {
    // The floor holds even in a project that has switched the stance off, or redefined it.
    let variants = context.stances.variant(AXIS).into_iter().chain(floor(&context.user));
    variants.min_by_key(|variant| threshold(variant))
}

/// The line with its credentials hidden, if it has any. They are recognised by the words before
/// them, and a reason reorders words, so they must be hidden first.
fn without_credentials(line: &str, script: &Script) -> Option<Script> {
    let is_read = script.gap().is_none_or(|gap| !gap.is_limit());
    let hidden = is_read.then(|| credentials::hide(line))?;
    hidden.contains(credentials::HIDDEN).then(|| Script::parse(&hidden))
}

/// Names the first few of the files whose work would be `lost`.
fn loss(lost: &[PathBuf], context: &HookContext) -> Option<String> {
    let root = lost.first().map(|_| canonical(&context.project.root))?;
    let names = Vec::from_iter(lost.iter().take(MOST_NAMED_FILES).map(|path| {
        let name = within_project(&path.to_string_lossy(), &root, &root);
        format!("`{}`", short_line(&name))
    }));
    let rest = match lost.len() - names.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let names = names.join(", ");
    Some(format!(
        "the call would destroy uncommitted work that may not be this session's, in {names}{rest}"
    ))
}

/// The lowest grade that needs approval under `variant`.
fn threshold(variant: &str) -> Grade {
    match variant {
        "ask" => Grade::Local,
        "confirm-writes" => Grade::Shared,
        _ => Grade::Irreversible,
    }
}
