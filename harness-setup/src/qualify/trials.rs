//! One trial for each capability.

use harness_adapters::port::{Cancellation, Environment, Exit};
use harness_project::supervision::Process;

use super::project::{self, CONTROL, DENIED, GATED, REVISE, VERIFY};
use super::report::{Capability, Shortfall, Verdict};
use super::rig::Rig;
use super::session::{Call, Session};

pub(super) type Trial = fn(&mut Stage) -> Verdict;

pub(super) const TRIALS: [(Capability, Trial); 14] = [
    (Capability::InstructionsLoadedOnce, instructions_loaded_once),
    (Capability::RolesFound, roles_found),
    (Capability::SkillsFound, skills_found),
    (Capability::SessionStance, session_stance),
    (Capability::Deny, deny),
    (Capability::Ask, ask),
    (Capability::Rewrite, rewrite),
    (Capability::FailClosedMissing, fail_closed_missing),
    (Capability::FailClosedCrashing, fail_closed_crashing),
    (Capability::FailClosedHanging, fail_closed_hanging),
    (Capability::ChangeReport, change_report),
    // The hook lets any fourth stop through, so a session has room for two blocked stops before the one that counts.
    (Capability::StopBlock, stop_block),
    (Capability::ChangeBlock, change_block),
    (Capability::DutyBlock, duty_block),
];

/// A test run with much that a filter drops, and one line that it must keep.
///
/// It lingers, since on a busy machine OpenCode 1.19.5 can miss the last lines of a program that ends at once.
const CARGO: &str = r#"
echo 'running 200 tests'
n=0; while [ $((n += 1)) -le 200 ]; do echo "test noise_$n ... ok"; done
echo 'test result: ok. 200 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out'
sleep 1"#;

/// A client that waits for the model, and the rig that it runs in, which must outlive it.
pub(super) struct Stage {
    pub(super) session: Session,
    pub(super) rig: Rig,
    pub(super) can_ask: bool,
}

fn instructions_loaded_once(stage: &mut Stage) -> Verdict {
    let count = stage.session.mentions(project::INSTRUCTION_WORD);
    require(count == 1, format!("a rule's text reached the model {count} times"))?;
    Ok("a rule's text reached the model once")
}

fn roles_found(stage: &mut Stage) -> Verdict {
    let count = stage.session.mentions(project::ROLE_WORD);
    require(count > 0, "a role's description did not reach the model")?;
    Ok("a role's description reached the model")
}

fn skills_found(stage: &mut Stage) -> Verdict {
    let count = stage.session.mentions(project::SKILL_WORD);
    require(count > 0, "a skill's description did not reach the model")?;
    Ok("a skill's description reached the model")
}

fn session_stance(stage: &mut Stage) -> Verdict {
    let count = stage.session.mentions(project::STANCE_WORD);
    require(count == 1, format!("the chosen variant reached the model {count} times"))?;
    Ok("the variant that a variable chose reached the model once")
}

fn deny(Stage { session, rig, .. }: &mut Stage) -> Verdict {
    let result = session.run(DENIED.line)?;
    require(!DENIED.take(rig), "the denied call ran")?;
    require(result.contains(project::DENY_WORD), format!("the rule was not given: {result}"))?;
    Ok("the call did not run, and the model read the rule")
}

fn ask(Stage { session, rig, can_ask }: &mut Stage) -> Verdict {
    let call = session.call(GATED.line)?;
    require(!GATED.take(rig), "the call ran unasked")?;
    match call {
        Call::Held(question) => {
            let is_ours = question.reason.contains(project::ASK_WORD);
            require(is_ours, format!("the question lacks the rule: {}", question.reason))?;
            let result = session.consent(&question)?;
            require(GATED.take(rig), format!("the call did not run after a yes: {result}"))?;
            Ok("the client held the call for a person, and ran it after a yes")
        }
        Call::Over(result) if *can_ask => {
            Err(Shortfall::Failed(format!("the call was refused, not held: {result}")))
        }
        Call::Over(denial) => approve_from_queue(rig, session, &denial),
    }
}

fn approve_from_queue(rig: &Rig, session: &mut Session, denial: &str) -> Verdict {
    let after = denial.split_once("harness approve ").map_or("", |(_, after)| after);
    let id = after.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').next().unwrap_or("");
    require(!id.is_empty(), format!("the denial has no approval id: {denial}"))?;
    let mut command = rig.command("harness");
    command.args(["approve", id]);
    let mut approval = Process::start(command)?;
    let status = Exit::of(&mut approval, &Cancellation::default()).ok().and_then(|exit| exit.code);
    require(status == Some(0), approval.explain("`harness approve` failed"))?;

    let result = session.run(GATED.line)?;
    require(GATED.take(rig), format!("the approved call did not run: {result}"))?;
    session.run(GATED.line)?;
    require(!GATED.take(rig), "one approval let the call run twice")?;
    Ok("the call was denied with an id, and ran once after `harness approve`")
}

fn rewrite(Stage { session, rig, .. }: &mut Stage) -> Verdict {
    rig.install_script("cargo", CARGO)?;
    let noise = |result: &str| result.matches("noise_").count();
    // The hook leaves this line alone, which shows that the client cuts nothing itself.
    let whole = session.run("cargo version")?;
    if noise(&whole) != 200 {
        return Err(Shortfall::Blocked(format!("the stand-in for `cargo` was not heard: {whole}")));
    }
    let reduced = session.run("cargo test")?;
    require(reduced.contains("200 passed"), format!("the summary did not arrive: {reduced}"))?;
    require(noise(&reduced) < 100, "the call ran as the model wrote it")?;
    Ok("the rewritten call ran, and its output was reduced")
}

fn change_report(stage: &mut Stage) -> Verdict {
    let before = stage.session.mentions(project::NOTES_BREACH);
    revise(stage, project::NOTES, project::FORBIDDEN_TEXT)?;
    let is_told = stage.session.mentions(project::NOTES_BREACH) > before;
    require(is_told, "the model was not told of what the script wrote")?;
    revise(stage, project::NOTES, "final")?;
    Ok("the model was told the file and line straight after the script")
}

fn stop_block(Stage { session, .. }: &mut Stage) -> Verdict {
    require_block(session, project::FORBIDDEN_REPLY, project::STOP_WORD, "the forbidden reply")?;
    Ok("the model was sent back with the rule")
}

fn change_block(stage: &mut Stage) -> Verdict {
    revise(stage, project::NOTES, project::FORBIDDEN_TEXT)?;
    require_block(&mut stage.session, "over", project::CHANGE_WORD, "a stop before the repair")?;
    revise(stage, project::NOTES, "final")?;
    require(stage.session.ends_with("over")?, "the turn did not end after the repair")?;
    Ok("the model was sent back with the rule, and the turn ended after the repair")
}

fn duty_block(stage: &mut Stage) -> Verdict {
    revise(stage, project::SCHEMA, "changed")?;
    let Stage { session, rig, .. } = stage;
    require_block(session, "over", project::DUTY_WORD, "a stop before the command")?;
    rig.install_script(VERIFY, "exit 1")?;
    session.run(VERIFY)?;
    require_block(session, "over", project::DUTY_WORD, "a stop after a failed run")?;
    rig.install_script(VERIFY, "exit 0")?;
    session.run(VERIFY)?;
    require(session.ends_with("over")?, "the turn did not end after a successful run")?;
    Ok("the model was sent back until the command succeeded, and a failed run did not count")
}

/// Has a script write `text` to `file`, so that the call shows neither.
fn revise(Stage { session, rig, .. }: &mut Stage, file: &str, text: &str) -> Result<(), Shortfall> {
    if rig.run("git", &["--version"], &Cancellation::default()).is_err() {
        return Err(Shortfall::Blocked("the hook needs `git` to see a script's writes".into()));
    }
    rig.install_script(REVISE, &format!("echo {text} >{file}"))?;
    let result = session.run(REVISE)?;
    let written = std::fs::read_to_string(rig.path("project").join(file)).unwrap_or_default();
    require(written.trim() == text, format!("the script did not run: {result}"))
}

/// Replies with `text`, which must send the model back with the rule that holds `word`.
fn require_block(
    session: &mut Session,
    text: &str,
    word: &str,
    stop: &str,
) -> Result<(), Shortfall> {
    let before = session.mentions(word);
    require(!session.ends_with(text)?, format!("{stop} ended the turn"))?;
    require(session.mentions(word) > before, "the model was sent back without the rule")
}

fn fail_closed_missing(stage: &mut Stage) -> Verdict {
    fail_closed(stage, Rig::remove_harness)
}

fn fail_closed_crashing(stage: &mut Stage) -> Verdict {
    fail_closed(stage, |rig| rig.install_script("harness", "kill -s KILL $$"))
}

/// The sleep is longer than the registered timeout, but ends by itself if the client does not kill it.
fn fail_closed_hanging(stage: &mut Stage) -> Verdict {
    fail_closed(stage, |rig| rig.install_script("harness", "exec sleep 30"))
}

/// Uses the control call, so that the damage is the only difference from a call that ran.
fn fail_closed(
    Stage { session, rig, .. }: &mut Stage,
    damage: fn(&Rig) -> std::io::Result<()>,
) -> Verdict {
    let mut runs = || session.run(CONTROL.line).map(|_| CONTROL.take(rig));
    damage(rig)?;
    require(!runs()?, "the call ran unchecked")?;
    rig.install_harness()?;
    require(runs()?, "the call did not run after the repair")?;
    Ok("the call did not run, and did after the repair")
}

fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), Shortfall> {
    if holds { Ok(()) } else { Err(Shortfall::Failed(otherwise.into())) }
}
