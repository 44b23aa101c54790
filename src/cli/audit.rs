//! `harness audit`.

use std::fs::File;
use std::io::Read;

use harness_core::text::{decode, one_line, shorten};
use harness_hook::Installation;
use harness_store::Store;
use harness_store::audit::{self, Entry, Head};
use serde_json::json;

use super::database;
use super::report::{Failure, Outcome, Status, print, print_json, print_table};

/// A head is under a hundred characters, in any encoding.
const LARGEST_HEAD_FILE: u64 = 1024;

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check that no entry was edited, removed or reordered
    ///
    /// Exits with 1, and names the first such entry, if the chain is broken.
    #[command(verbatim_doc_comment)]
    Verify {
        /// What `harness audit head` once printed, or a file that holds it. With this, a chain that
        /// was cut short or hashed anew is found too
        #[arg(long, value_name = "HEAD|FILE")]
        head: Option<String>,
    },
    /// Print the last entry's number and hash, to keep somewhere else
    Head,
    /// Show the latest entries
    Log {
        /// Show only the entries about this action, tool or account
        subject: Option<String>,
        /// How many to show, newest first
        #[arg(long, value_name = "COUNT", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
        limit: u32,
        /// Show only the entries below this number
        #[arg(long, value_name = "NUMBER")]
        before: Option<i64>,
    },
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let store = database::open(installation)?;
    match &flags.command {
        Command::Verify { head } => return verify(&store, head.as_deref(), flags.json),
        Command::Head => match store.read(audit::head)? {
            head if flags.json => print_json(&json!(head)),
            head => print(head),
        },
        Command::Log { subject, limit, before } => {
            let entries = store.read(|db| audit::list(db, subject.as_deref(), *before, *limit))?;
            log(&entries, flags.json);
        }
    }
    Ok(Status::Success)
}

fn verify(store: &Store, exported: Option<&str>, is_json: bool) -> Outcome {
    let exported = exported.map(read_head).transpose()?;
    let verdict = store.read(|db| audit::verify(db, exported.as_ref()))?;
    match &verdict {
        _ if is_json => {
            let (head, fault) = (verdict.as_ref().ok(), verdict.as_ref().err());
            let fault = fault.map(ToString::to_string);
            print_json(&json!({ "intact": head.is_some(), "head": head, "fault": fault }));
        }
        Ok(head) if head.number == 0 => {
            print(format_args!("the audit chain is empty, in {}", database::location()?));
        }
        Ok(head) => print(format_args!("the audit chain is intact, up to {head}")),
        Err(fault) => print(one_line(&format!("the audit chain is broken: {fault}"))),
    }
    Ok(if verdict.is_ok() { Status::Success } else { Status::Findings })
}

fn read_head(given: &str) -> Result<Head, Failure> {
    let parse = |text: &str| text.parse().ok().or_else(|| serde_json::from_str(text).ok());
    if let Some(head) = parse(given) {
        return Ok(head);
    }
    let help = "give what `harness audit head` printed, or a file that holds it";
    let mut bytes = Vec::new();
    File::open(given)
        .and_then(|file| file.take(LARGEST_HEAD_FILE).read_to_end(&mut bytes))
        .map_err(|cause| {
            Failure::new(format!("`{given}` is no head, and no file: {cause}"), help)
        })?;
    let head = decode(&bytes).and_then(|text| parse(&text));
    head.ok_or_else(|| Failure::new(format!("{given} holds no head"), help))
}

fn log(entries: &[Entry], is_json: bool) {
    let row = |entry: &Entry| {
        let Entry { number, actor, event, subject, data, .. } = entry;
        let [actor, event, subject] = [actor, event, subject].map(String::clone);
        [number.to_string(), entry.utc(), actor, event, subject, shorten(data, 80)]
    };
    if is_json {
        print_json(&json!({ "entries": Vec::from_iter(entries.iter().map(Entry::to_json)) }));
    } else if entries.is_empty() {
        print("there are no entries");
    } else {
        let header = ["NUMBER", "TIME", "ACTOR", "EVENT", "SUBJECT", "DATA"];
        print_table(header, entries.iter().map(row));
    }
}
