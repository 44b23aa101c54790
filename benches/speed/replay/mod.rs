//! What the hook would have held in real sessions, and why.
//!
//! Each call is text in a payload. Nothing runs it.

mod transcript;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};

use self::transcript::Call;
use crate::Result;
use crate::race::succeed;
use crate::rules::Rules;
use crate::sessions::{Sessions, VARIABLE, unreadable};
use crate::table::Table;
use crate::workshop::{Workshop, write};

const HELD: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/held.jsonl");

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let Some(Sessions { folder, paths }) = Sessions::given(table)? else { return Ok(()) };
    let (mut machines, mut seen, mut held) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    let mut skipped = 0;
    for (number, path) in paths.iter().enumerate() {
        let session = transcript::read(path).map_err(|error| unreadable(path, &error))?;
        if !session.root.starts_with('/') || session.root == "/" || session.root.contains("..") {
            skipped += 1;
            continue;
        }
        let machine = match machines.entry(session.root.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Machine::new(workshop, number, &session.root)?),
        };
        // A resumed session repeats the calls of the one before it.
        for call in session.calls.iter().filter(|call| seen.insert(call.id.clone())) {
            if let Some(mut hold) = machine.judge(call, number)? {
                hold["transcript"] = json!(path.strip_prefix(&folder)?);
                held.push(hold);
            }
        }
    }
    if seen.is_empty() {
        return Err(
            format!("{} holds no tool call; help: check `{VARIABLE}`", folder.display()).into()
        );
    }
    write(Path::new(HELD), &String::from_iter(held.iter().map(|hold| format!("{hold}\n"))))?;
    let read = paths.len() - skipped;
    table
        .row("Transcripts that name their folder", None)
        .result(format!("{read} of {}", paths.len()));
    report(&held, seen.len(), table);
    Ok(())
}

fn report(held: &[Json], calls: usize, table: &mut Table) {
    let share = 100.0 * held.len() as f64 / calls as f64;
    table
        .row("Calls held", None)
        .result(format!("{} of {calls}, or {share:.2}%", held.len()))
        .result(format!("listed in `{HELD}`"));
    let mut counts = BTreeMap::<String, usize>::new();
    for hold in held {
        let [policy, reason] =
            ["policy", "reason"].map(|key| hold[key].as_str().unwrap_or_default());
        *counts.entry(format!("`{policy}`: {}", gist(reason))).or_default() += 1;
    }
    for (case, count) in counts {
        table.row(case, None).result(count.to_string());
    }
}

/// A reason's first sentence without what it quotes, which holds of one kind share.
fn gist(reason: &str) -> String {
    let unquoted = Vec::from_iter(reason.split('`').step_by(2)).join("…");
    unquoted.split(['.', '\n']).next().unwrap_or_default().to_owned()
}

/// A stand-in for a session's machine: its home folder, and a project with the stock catalog at its root.
struct Machine<'a> {
    workshop: &'a Workshop,
    /// The folder that stands for `/`.
    top: String,
    /// The session's root, as the transcript spells it.
    root: String,
    /// The home folder that holds the root, if one does.
    home: Option<String>,
}

impl<'a> Machine<'a> {
    fn new(workshop: &'a Workshop, number: usize, root: &str) -> Result<Machine<'a>> {
        let home = match Vec::from_iter(root.split('/'))[..] {
            ["", users @ ("Users" | "home"), user, _, ..] => Some(format!("/{users}/{user}")),
            _ => None,
        };
        let top = workshop.path(&number.to_string()).display().to_string();
        let machine = Machine { workshop, top, root: root.to_owned(), home };
        Rules::Text(0).write(&machine.project(), true)?;
        succeed(Command::new("git").args(["init", "--quiet"]).arg(machine.project()))?;
        succeed(&mut machine.harness("generate"))?;
        Ok(machine)
    }

    /// The call with the hook's decision, if the hook asks about it or denies it.
    fn judge(&self, call: &Call, session: usize) -> Result<Option<Json>> {
        let folder = Path::new(&self.root).join(call.folder.as_deref().unwrap_or(&self.root));
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": format!("session-{session}"),
            "permission_mode": "default",
            "cwd": folder,
            "tool_use_id": call.id,
            "tool_name": call.tool,
            "tool_input": call.input,
        });
        let (moved, path) =
            (self.home.as_ref().unwrap_or(&self.root), self.workshop.path("payload"));
        fs::write(&path, payload.to_string().replace(moved, &format!("{}{moved}", self.top)))?;
        let mut hook = self.harness(&format!("hook {} PreToolUse", call.runtime));
        if call.runtime == "claude-code" {
            hook.env("CLAUDE_PROJECT_DIR", self.project());
        }
        let reply = succeed(hook.stdin(File::open(path)?))?.replace(&self.top, "");
        if reply.trim().is_empty() {
            return Ok(None);
        }
        let reply = &serde_json::from_str::<Json>(&reply)?["hookSpecificOutput"];
        let Some(decision @ ("ask" | "deny")) = reply["permissionDecision"].as_str() else {
            return Ok(None);
        };
        Ok(Some(json!({
            "decision": decision,
            "policy": self.last_holders()?,
            "reason": reply["permissionDecisionReason"],
            "tool": call.tool,
            "input": call.input,
            "folder": folder,
            "root": self.root,
        })))
    }

    /// The policies and rules that held the last call, by the decision log.
    fn last_holders(&self) -> Result<String> {
        let log = fs::read_to_string(format!("{}/state/harness/decisions.jsonl", self.top))?;
        let entry: Json = serde_json::from_str(log.lines().last().unwrap_or_default())?;
        let opinions = entry["opinions"].as_array().into_iter().flatten();
        let holds = opinions.filter(|it| matches!(it["ruling"].as_str(), Some("ask" | "deny")));
        let sources = holds.filter_map(|opinion| opinion["source"].as_str());
        // `approval` only turns another's question into a denial, where nobody can be asked.
        Ok(Vec::from_iter(sources.filter(|source| *source != "approval")).join(" and "))
    }

    fn harness(&self, arguments: &str) -> Command {
        let mut command = self.workshop.harness(&self.project(), arguments);
        command.env("XDG_STATE_HOME", format!("{}/state", self.top));
        command.envs(self.home.iter().map(|home| ("HOME", format!("{}{home}", self.top))));
        command
    }

    fn project(&self) -> PathBuf {
        format!("{}{}", self.top, self.root).into()
    }
}
