//! `check` beside `git diff HEAD`, and the hooks around a call beside `git status`, in a large repository.
//!
//! The commands here are text in a payload. Nothing runs them.

use std::cell::Cell;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::Result;
use crate::race::{Contestant, Figures, race, succeed};
use crate::rules::Rules;
use crate::table::Table;
use crate::workshop::{Workshop, write};

const FILES: usize = 20_000;
/// One file in this many is changed.
const CHANGED: usize = 20;
const RULES: usize = 100;
const LINES: usize = 60;
/// An odd number of kinds, so that the changed files are of every kind.
const EXTENSIONS: [&str; 7] = ["ts", "py", "rs", "go", "md", "ts", "py"];

const MAY_WRITE: &str = "./scripts/generate";
const READ_ONLY: &str = "git status --short";

/// The figures of one size.
struct Measured {
    diff: Figures,
    check: Figures,
    status: Figures,
    hooks: Figures,
}

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let files = env::var("HARNESS_BENCH_FILES").map_or(Ok(FILES), |count| count.parse())?;
    let small = measure_size(workshop, files, 21, table)?;
    let large = measure_size(workshop, 10 * files, 5, table)?;
    for (ours, theirs, [small, large]) in [
        ("`check`", "`git diff HEAD`", [&small, &large].map(|it| [it.check, it.diff])),
        ("Both hooks", "`git status`", [&small, &large].map(|it| [it.hooks, it.status])),
    ] {
        let [time, git_time] = [0, 1].map(|who| large[who].over(small[who]));
        let [memory, git_memory] =
            [0, 1].map(|who| large[who].peak_megabytes / small[who].peak_megabytes);
        table
            .row(format!("{ours}, at ten times the size"), None)
            .result(format!("{time:.1}× the time and {memory:.1}× the memory"))
            .result(format!("{theirs}: {git_time:.1}× and {git_memory:.1}×"))
            .goal("time grows no faster".to_owned(), time <= git_time)
            .goal("memory grows no faster".to_owned(), memory <= git_memory);
    }
    Ok(())
}

fn measure_size(
    workshop: &Workshop,
    files: usize,
    rounds: usize,
    table: &mut Table,
) -> Result<Measured> {
    let repository = Repository::new(workshop, files)?;
    let size = format!("{} of {files} files changed", files.div_ceil(CHANGED));
    let counted = format!("{} changed files, ", files.div_ceil(CHANGED));
    let [diff, check] = race(
        rounds,
        [
            Contestant::new(repository.git("diff HEAD"), |shown| shown.contains("+    legacy_0(")),
            Contestant::new(workshop.harness(&repository.root, "check"), |shown| {
                shown.contains(&counted) && shown.contains("0 errors, 1 warning")
            }),
        ],
    )?;
    table.row(format!("`git diff HEAD`, {size}"), Some(diff));
    table.row(format!("`check`, {RULES} rules"), Some(check)).within(
        check.over(diff),
        "`git diff HEAD`",
        2.0,
    );

    let [pre, post] = ["PreToolUse", "PostToolUse"].map(|event| repository.hook(event, MAY_WRITE));
    let (calls, missed) = (Cell::new(0), Cell::new(0));
    let written = repository.root.join("written.ts");
    // Each call writes a new violation, which the second hook must report.
    let begin_and_write = || {
        repository.fire("PreToolUse")?;
        let line = format!("legacy_0(call_{}); // SPDX\n", calls.replace(calls.get() + 1));
        let earlier = std::fs::read_to_string(&written).unwrap_or_default();
        write(&written, &(line + &earlier))
    };
    let note_a_miss = |reply: &str| {
        missed.set(missed.get() + usize::from(!reply.contains("written.ts:1")));
        true
    };
    let is_not_held = |reply: &str| !reply.contains("permissionDecision");
    let stock = workshop.path(&format!("stock-{files}"));
    Rules::Enforced(0).write(&stock, true)?;
    succeed(&mut workshop.harness(&stock, "generate"))?;
    let stock = Repository { workshop, root: stock };
    let contestant = |(command, payload), check| Contestant::new(command, check).reading(payload);
    let (post, post_payload) = post?;
    let [status, before, after, reading, stock_reading] = race(
        rounds,
        [
            Contestant::new(repository.git("status --short"), |shown| shown.contains(" M ")),
            contestant(pre?, is_not_held).after(|| repository.fire("PostToolUse")),
            Contestant::new(post, note_a_miss).reading(post_payload).after(begin_and_write),
            contestant(repository.hook("PreToolUse", READ_ONLY)?, is_not_held),
            contestant(stock.hook("PreToolUse", READ_ONLY)?, is_not_held),
        ],
    )?;
    let hooks = Figures {
        median: before.median + after.median,
        peak_megabytes: before.peak_megabytes.max(after.peak_megabytes),
    };
    table.row(format!("`git status`, {size}"), Some(status));
    table
        .row("Both hooks around a call that may write", Some(hooks))
        .within(hooks.over(status), "`git status`", 3.0)
        .goal("every write reported".to_owned(), missed.get() == 0);
    table.row("The hook before a read-only call", Some(reading)).result(format!(
        "{:.2}× an empty project with the stock rules",
        reading.over(stock_reading)
    ));
    Ok(Measured { diff, check, status, hooks })
}

/// A generated project with the stock catalog.
struct Repository<'a> {
    workshop: &'a Workshop,
    root: PathBuf,
}

impl<'a> Repository<'a> {
    /// One with `files` committed files, some of them changed since, and one violation of a rule that warns.
    fn new(workshop: &'a Workshop, files: usize) -> Result<Repository<'a>> {
        let repository = Repository { workshop, root: workshop.path(&format!("files-{files}")) };
        let root = &repository.root;
        Rules::Enforced(0).write(root, true)?;
        for number in 0..RULES {
            write(&root.join(format!("primitives/rules/rule-{number}.toml")), &rule(number))?;
        }
        succeed(&mut workshop.harness(root, "generate"))?;
        for number in 0..files {
            write(&root.join(path(number)), &text(number, false))?;
        }
        let commit =
            "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit -qm start";
        // Packed, as a clone is.
        for arguments in ["init -q", "add -A", commit, "repack -adq --window=0"] {
            succeed(&mut repository.git(arguments))?;
        }
        for number in (0..files).step_by(CHANGED) {
            write(&root.join(path(number)), &text(number, true))?;
        }
        // Git reads a file whole until its index has been written in a later second than the file.
        std::thread::sleep(std::time::Duration::from_secs(1));
        succeed(&mut repository.git("status"))?;
        Ok(repository)
    }

    fn git(&self, arguments: &str) -> Command {
        self.workshop.command(Path::new("git"), &self.root, arguments)
    }

    /// The hook for `event`, and the file with its payload for a shell call of `line`.
    fn hook(&self, event: &str, line: &str) -> Result<(Command, PathBuf)> {
        let payload = json!({
            "session_id": self.root.file_name().map(|name| name.to_string_lossy()),
            "cwd": self.root,
            "hook_event_name": event,
            "tool_name": "Bash",
            "tool_input": { "command": line },
            "tool_response": { "stdout": "", "stderr": "" },
        });
        let name = line.replace(|character: char| !character.is_alphanumeric(), "-");
        let path = self.root.with_extension(format!("{event}-{name}.json"));
        write(&path, &payload.to_string())?;
        let mut command = self.workshop.harness(&self.root, &format!("hook claude-code {event}"));
        command.env("CLAUDE_PROJECT_DIR", &self.root);
        Ok((command, path))
    }

    fn fire(&self, event: &str) -> Result {
        let (mut command, payload) = self.hook(event, MAY_WRITE)?;
        succeed(command.stdin(std::fs::File::open(payload)?)).map(drop)
    }
}

/// Ten shapes of rule, over the kinds of file. None runs a command, whose time would be its own.
fn rule(number: usize) -> String {
    let (extension, package) = (EXTENSIONS[number % EXTENSIONS.len()], number % 40);
    let detector = match number % 10 {
        0 => format!(r"violation = {{ path = '*.{extension}', content = 'legacy_{number}\(' }}"),
        1 => format!(r"violation = {{ content = '(?i)\b(fixme|hack)[-_ ]?{number}\b' }}"),
        2 => format!(
            r"violation = {{ path = 'packages/p{package}/**/*.{extension}', content = '^\s*import\s+.*internal_{number}' }}"
        ),
        3 => format!(
            r"violation = {{ path = '*.{extension}', removed = 'function test_\w+_{number}' }}"
        ),
        4 => format!(
            "violation = {{ path = 'packages/p{package}/migrations/', change = ['modify', 'delete'] }}"
        ),
        5 => format!("violation = {{ path = '*.{extension}', change = 'add', not.file = 'SPDX' }}"),
        6 => format!("violation = {{ path = '*.{extension}', lines_over = {} }}", 500 + number),
        7 => format!(
            r"violation = {{ path = '*.{extension}', content = 'unwrap_{number}\(\)', not.path = '**/tests/**' }}"
        ),
        8 => format!(
            r"violation = {{ path = '*.{extension}', content = 'catch_{number} \([^)]*\) \{{\s*\}}' }}"
        ),
        _ => format!(
            "duty = {{ when.path = 'packages/p{package}/schema/', needs.path = 'CHANGELOG.md', before = 'commit' }}"
        ),
    };
    let level = if number == 0 { "warn" } else { "deny" };
    format!("text = 'Mind rule {number}.'\nenforce = '{level}'\n\n[detector]\n{detector}\n")
}

fn path(number: usize) -> String {
    let (folder, extension) = (number / 25, EXTENSIONS[number % EXTENSIONS.len()]);
    format!("packages/p{}/src/m{}/file_{number}.{extension}", folder % 40, folder / 40)
}

/// About 3 KB. A change rewrites two lines, and adds three at another place.
fn text(number: usize, is_changed: bool) -> String {
    let line = |line: usize| match line {
        10 | 11 if is_changed => format!("    let total_{line} = sum(items_{number}) * rate;\n"),
        40 if is_changed => {
            let call = if number == 0 { "legacy_0" } else { "report" };
            format!("    if (total > {number}) {{\n    {call}(total);\n    }}\n")
        }
        _ => format!("    let value_{line} = compute(items_{number}, {line}) + offset;\n"),
    };
    (0..LINES).map(line).collect()
}
