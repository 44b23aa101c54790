//! `harness serve`.

use std::net::SocketAddr;
use std::sync::{Mutex, PoisonError};

use harness_hook::Installation;
use harness_tools::console::{Console, FIRST_ACCOUNT, Usage, UsageReport};
use harness_tools::mcp;

use super::report::{Failure, Outcome, Status, tell};
use super::{engines, listen, project, toolbox, usage};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Where to listen. A bare port is on loopback, and 0 is any free port
    #[arg(long, value_name = "[IP:]PORT", value_parser = listen::address, default_value = "7464")]
    address: SocketAddr,
    /// Also answer requests for this host name, as behind a proxy. May be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    if let Some(status) = toolbox::hand_over(installation)? {
        return Ok(status);
    }
    let engines = engines::open(toolbox::gateway_or_empty(installation)?)?;
    let console = Console::open(project::root().ok(), engines, usage_report(installation))?;
    let has_people = console.has_people()?;
    let (listener, address) = listen::bind(flags.address)?;
    tell(format_args!("serving the console at http://{address}/ and MCP at {}", mcp::PATH));
    if !address.ip().is_loopback() {
        tell("warning: passwords cross the network in the clear; help: put a TLS proxy in front");
    }
    if !has_people {
        tell(format_args!("note: nobody can sign in yet; help: run `{FIRST_ACCOUNT}`"));
    }
    let hosts = [&flags.allow_host[..], &[address.ip().to_string()]].concat();
    console.serve(listener, &hosts).map_err(|cause| listen::failure(address, &cause))?;
    Ok(Status::Success)
}

fn usage_report(installation: Installation) -> UsageReport {
    // A second scan at once would only repeat the first one's work.
    let turn = Mutex::new(());
    Box::new(move |days| {
        let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
        usage::report(days, installation).unwrap_or_else(|failure| {
            let mistakes = match failure {
                Failure::Message(message) | Failure::Found(message) => vec![message],
                Failure::Reported(_) => Vec::new(),
            };
            Usage { html: String::new(), mistakes }
        })
    })
}
