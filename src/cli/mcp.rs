//! `harness mcp`.

use std::net::SocketAddr;

use harness_hook::Installation;
use harness_store::accounts::tokens;
use harness_store::queue::Proposer;
use harness_tools::mcp;
use harness_tools::registry::Gateway;

use super::report::{Failure, Outcome, Status, tell};
use super::{listen, toolbox};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Serve this surface, or named set of tools [default: the project's `default_surface`]
    #[arg(long, conflicts_with = "http")]
    surface: Option<String>,
    /// Serve only the tools that this skill allows
    #[arg(long, conflicts_with = "http")]
    skill: Option<String>,
    /// Serve HTTP instead of stdio, on port 7465 if none is given. A bare port is on loopback. Each
    /// request needs a token, which sets its surface and skill
    #[arg(long, value_name = "[IP:]PORT", value_parser = listen::address, num_args = 0..=1, default_missing_value = "7465")]
    http: Option<SocketAddr>,
    /// With `--http`, also answer requests for this host name, as behind a proxy. May be repeated
    #[arg(long, value_name = "NAME", requires = "http")]
    allow_host: Vec<String>,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    toolbox::with_gateway(installation, |gateway| match flags.http {
        Some(address) => over_http(gateway, address, &flags.allow_host),
        None => over_stdio(gateway, flags),
    })
}

fn over_stdio(gateway: Gateway, flags: &Flags) -> Outcome {
    let (surface, skill) = (flags.surface.as_deref(), flags.skill.as_deref());
    let agent = Proposer::agent("stdio").for_this_user(gateway.store())?;
    let caller = gateway.registry().caller(agent, surface, skill)?;
    mcp::serve_stdio(gateway, caller).map_err(|cause| {
        Failure::new(format!("the MCP session failed: {cause}"), "start this from an MCP client")
    })?;
    Ok(Status::Success)
}

fn over_http(gateway: Gateway, address: SocketAddr, hosts: &[String]) -> Outcome {
    let (listener, address) = listen::bind(address)?;
    tell(format_args!("serving MCP at http://{address}{}", mcp::PATH));
    if !address.ip().is_loopback() {
        tell("warning: tokens cross the network in the clear; help: put a TLS proxy in front");
    }
    if gateway.store().read(tokens::list)?.is_empty() {
        tell(
            "note: every request needs a token, and there is none yet; see `harness accounts token add`",
        );
    }
    let hosts = [hosts, &[address.ip().to_string()]].concat();
    mcp::serve_http(gateway, listener, &hosts).map_err(|cause| listen::failure(address, &cause))?;
    Ok(Status::Success)
}
