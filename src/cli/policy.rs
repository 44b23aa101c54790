//! `harness policy`.

use harness_core::compile::{Request, compile};
use harness_core::model::{Approval, Risk, Tool};
use harness_core::toolset::Toolset;
use harness_hook::Installation;
use harness_store::Store;
use harness_store::queue::policy::{self, Change, Policy};
use serde_json::json;

use super::database::{self, SignIn, keyword};
use super::report::{Failure, Outcome, Status, print, print_json, print_table};
use super::{project, toolbox};

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each tool's policy (the default)
    List,
    /// Change a tool's policy
    ///
    /// Only an admin may do so. The change is kept in the database, and outlasts upgrades.
    #[command(verbatim_doc_comment)]
    Set(SetFlags),
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("change").required(true).multiple(true)))]
struct SetFlags {
    /// The tool's name
    tool: String,
    /// Who must agree to a call: nobody (`auto`, only for reads), one person (`confirm`), or two
    /// people other than the proposer (`four_eyes`)
    #[arg(long, group = "change", value_parser = keyword::<Approval>())]
    approval: Option<Approval>,
    /// How much harm a wrong call does
    #[arg(long, group = "change", value_parser = keyword::<Risk>())]
    risk: Option<Risk>,
    /// Whether the tool can be called and approved
    #[arg(long, group = "change")]
    enabled: Option<bool>,
    #[command(flatten)]
    sign_in: SignIn,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let store = database::open(installation)?;
    add_new_tools(&store, installation)?;
    let policies = match &flags.command {
        None | Some(Command::List) => store.read(policy::list)?,
        Some(Command::Set(SetFlags { tool, approval, risk, enabled, sign_in })) => {
            let change = Change { approval: *approval, risk: *risk, enabled: *enabled };
            vec![policy::set(&store, &sign_in.person(&store)?, &Tool::name(tool), change)?]
        }
    };
    if flags.json {
        print_json(&json!({ "policies": policies }));
    } else if policies.is_empty() {
        print("there are no tools; declare one with `#[harness::tool]`");
    } else {
        let header = ["TOOL", "ACCESS", "APPROVAL", "RISK", "ENABLED"];
        print_table(header, policies.iter().map(row));
    }
    Ok(Status::Success)
}

/// Adds a policy for each new tool, so that it can be set before any server has started. Only a
/// server updates existing ones.
fn add_new_tools(store: &Store, installation: Installation) -> Result<(), Failure> {
    let declared = || {
        let root = project::root().ok()?;
        let request = Request { root: &root, stock: installation.stock, packs: None, plan: None };
        let sound = compile(request).ok().filter(|it| !it.findings.has_errors())?;
        Some(Toolset::of(&sound.catalog, &sound.config))
    };
    let mut tools = toolbox::toolset(installation).or_else(declared).unwrap_or_default().tools;
    let stored = store.read(policy::list)?;
    tools.retain(|tool| stored.iter().all(|policy| policy.tool != tool.name));
    Ok(policy::seed(store, &tools)?)
}

fn row(policy: &Policy) -> [String; 5] {
    let Policy { tool, access, approval, risk, enabled, .. } = policy;
    [tool.clone(), access.to_string(), approval.to_string(), risk.to_string(), enabled.to_string()]
}
