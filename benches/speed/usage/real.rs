//! The cold scan beside ccusage, on real Claude Code transcripts.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::Value as Json;

use super::{CCUSAGE, COUNTS, LEDGER, MOST_MEGABYTES, ROUNDS, USAGE, reporting};
use crate::Result;
use crate::race::{race, succeed};
use crate::sessions::{Sessions, VARIABLE, unreadable};
use crate::table::Table;
use crate::workshop::Workshop;

pub(super) fn measure(table: &mut Table) -> Result {
    let Some(sessions) = Sessions::given(table)? else { return Ok(()) };
    let workshop = Workshop::new()?;
    let home = workshop.path("home");
    let megabytes = copy_claude_code(&sessions, &home.join(".claude/projects/real"))? / 1_000_000;

    // Nobody knows the true totals, so every run of both programs must give those of this one.
    let first: Json = serde_json::from_str(&succeed(&mut workshop.harness(&home, USAGE))?)?;
    let totals = &first["totals"];
    if totals["output"].as_u64().unwrap_or(0) == 0 {
        let folder = sessions.folder.display();
        return Err(
            format!("{folder} holds no Claude Code tokens; help: check `{VARIABLE}`").into()
        );
    }
    let contestants = [
        reporting(workshop.peer("ccusage", &home, CCUSAGE), |report| {
            COUNTS.iter().all(|[_, ours, theirs]| report["totals"][theirs] == totals[ours])
        }),
        reporting(workshop.harness(&home, USAGE), |report| report["totals"] == *totals)
            .after(|| Ok(fs::remove_file(home.join(LEDGER))?)),
    ];
    let [ccusage, cold] = race(ROUNDS, contestants)?;
    table.row(format!("ccusage, {megabytes} MB of real sessions"), Some(ccusage));
    table
        .row(format!("`usage`, {megabytes} MB of real sessions, cold"), Some(cold))
        .faster(ccusage.over(cold), "ccusage", 2.0)
        .under_megabytes(MOST_MEGABYTES);
    Ok(())
}

/// Gives the bytes copied. Codex's transcripts stay behind, as `ccusage claude` would not read them.
fn copy_claude_code(sessions: &Sessions, folder: &Path) -> Result<u64> {
    let mut bytes = 0;
    for path in &sessions.paths {
        if !is_codex(path).map_err(|error| unreadable(path, &error))? {
            let copy = folder.join(path.strip_prefix(&sessions.folder)?);
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            bytes += fs::copy(path, &copy)?;
            // Or a timed commit would flush this copy too.
            File::open(copy)?.sync_all()?;
        }
    }
    Ok(bytes)
}

fn is_codex(path: &Path) -> std::io::Result<bool> {
    let mut line = Vec::new();
    BufReader::new(File::open(path)?).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice::<Json>(&line).is_ok_and(|first| first["type"] == "session_meta"))
}
