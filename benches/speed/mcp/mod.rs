//! A read tool's round trip over stdio, beside the same tool on the official TypeScript SDK.

mod session;

use std::path::Path;

use serde_json::{Value as Json, json};

use self::session::Session;
use crate::race::{Figures, median};
use crate::table::Table;
use crate::workshop::{Workshop, write};
use crate::{Result, desk, peers};

/// The servers take turns, each making this many calls.
const CALLS_A_TURN: usize = 100;
/// These are not timed, so that Node has compiled its hot code.
const EARLY_TURNS: usize = 100;
const TURNS: usize = 200;

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let mut sessions = start(workshop)?;
    let calls = [
        ("ticket_get", json!({ "ticket": "T-1001" })),
        ("kb_search", json!({ "query": "Why does our webhook answer 401?", "limit": 2 })),
    ];
    table.row("The pipes alone, through `cat`", Some(echo(calls[0].0, &calls[0].1)?));
    for (tool, input) in calls {
        check_validation(&mut sessions, tool, &input)?;
        let [own, peer] = race(&mut sessions, tool, &input)?;
        table.row(format!("The TypeScript SDK, `{tool}`"), Some(peer));
        table.row(format!("`mcp`, `{tool}`"), Some(own)).faster(peer.over(own), "the SDK", 3.0);
    }
    Ok(())
}

fn echo(tool: &str, input: &Json) -> Result<Figures> {
    let mut session = Session::echo()?;
    let times = (0..TURNS * CALLS_A_TURN).map(|_| Ok(session.call(tool, input)?.0));
    let median = median(&mut times.collect::<Result<Vec<_>>>()?);
    Ok(Figures { median, peak_megabytes: session.peak_megabytes()? })
}

/// The desk first, as it creates the database that both read.
fn start(workshop: &Workshop) -> Result<[Session; 2]> {
    let (home, database) = (workshop.path("home"), workshop.path("desk.sqlite"));
    let mut desk = workshop.command(&desk::binary(), &home, "mcp");
    desk.env("HARNESS_DATABASE_URL", &database);

    write(&home.join("peer.mjs"), include_str!("peer.mjs"))?;
    std::os::unix::fs::symlink(peers::node_modules()?, home.join("node_modules"))?;
    let mut peer = workshop.command(Path::new("node"), &home, "--no-warnings peer.mjs");
    peer.arg(&database);
    Ok([Session::start(desk)?, Session::start(peer)?])
}

/// Neither server may be faster for checking less.
fn check_validation(sessions: &mut [Session; 2], tool: &str, input: &Json) -> Result {
    let mut with_unknown_field = input.clone();
    with_unknown_field["unknown"] = json!(1);
    for wrong in [json!({}), with_unknown_field] {
        for session in &mut *sessions {
            if session.call(tool, &wrong)?.1.is_some() {
                return Err(format!("a server's `{tool}` took the input {wrong}").into());
            }
        }
    }
    Ok(())
}

fn race(sessions: &mut [Session; 2], tool: &str, input: &Json) -> Result<[Figures; 2]> {
    let expected = sessions[0].call(tool, input)?.1.ok_or_else(|| format!("`{tool}` failed"))?;
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..EARLY_TURNS + TURNS {
        for (session, times) in sessions.iter_mut().zip(&mut times) {
            for _ in 0..CALLS_A_TURN {
                let (time, output) = session.call(tool, input)?;
                if output.as_ref() != Some(&expected) {
                    return Err(format!("`{tool}` gave {output:?}, not {expected}").into());
                }
                times.extend((turn >= EARLY_TURNS).then_some(time));
            }
        }
    }
    let mut figures = |index: usize| -> Result<Figures> {
        let peak_megabytes = sessions[index].peak_megabytes()?;
        Ok(Figures { median: median(&mut times[index]), peak_megabytes })
    };
    Ok([figures(0)?, figures(1)?])
}
