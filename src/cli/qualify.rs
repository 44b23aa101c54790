//! `harness qualify`.

use std::env;

use harness_core::finding::suggest;
use harness_hook::Installation;
use harness_setup::qualify::{self, Product, Qualification, isolation};
use serde_json::json;

use super::report::{Failure, Outcome, Status, print, print_json, print_table, tell};
use super::values::with_values;

#[derive(clap::Args)]
pub(super) struct Flags {
    #[arg(long, value_name = "NAME", value_parser = runtime)]
    #[arg(help = with_values("Try only this runtime. May be repeated", qualify::runtimes()))]
    runtime: Vec<&'static str>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the results as a Markdown table
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let binary = env::current_exe().map_err(|cause| {
        Failure::new(format!("cannot find this program's file: {cause}"), "install it again")
    })?;
    let isolation = isolation::enter(&binary);
    if let Err(cause) = &isolation {
        tell(format_args!("note: the clients are not cut off from the network: {cause}"));
    }
    let product = Product { binary: &binary, stock: installation.stock };
    let results =
        qualify::run(product, |name| flags.runtime.is_empty() || flags.runtime.contains(&name));

    if flags.json {
        print_json(&json!({ "results": results, "isolated": isolation.is_ok() }));
    } else if flags.markdown {
        print(qualify::markdown(&results));
        // The table has no room for a cause.
        for result in results.iter().filter(|result| result.status != qualify::Status::Passed) {
            let Qualification { runtime, capability, status, detail, .. } = result;
            tell(format_args!("{runtime}: `{capability}` {status}: {detail}"));
        }
    } else {
        let header = ["RUNTIME", "VERSION", "CAPABILITY", "STATUS", "DETAIL"];
        print_table(header, results.iter().map(row));
    }
    let has_failed = results.iter().any(|result| result.status == qualify::Status::Failed);
    Ok(if has_failed { Status::Findings } else { Status::Success })
}

fn row(result: &Qualification) -> [String; 5] {
    [
        result.runtime.to_owned(),
        result.version.clone().unwrap_or_else(|| "-".to_owned()),
        result.capability.to_string(),
        result.status.to_string(),
        result.detail.clone(),
    ]
}

fn runtime(name: &str) -> Result<&'static str, String> {
    let known = qualify::runtimes().find(|known| *known == name);
    known.ok_or_else(|| suggest(name, qualify::runtimes()))
}
