//! `harness role run`.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use harness_adapters::isolation::{self, Artifact, MOST_BYTES, Run};
use harness_adapters::port::Adapter;
use harness_core::compile::{Compilation, find_root};
use harness_core::finding::{Findings, suggest};
use harness_core::lock::Details;
use harness_core::model::{Authority, Kind, Primitive, Role};
use harness_core::posture::Posture;
use harness_core::resolve::Personal;
use harness_core::text::decode;

use super::project;
use super::report::{Failure, Outcome, Status, print, show_findings, show_if_failing, tell};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run a role in a headless client that can only read, and print its reply
    ///
    /// The client uses your sign-in, and runs the workspace's hooks. Exits with 2 if the run
    /// fails or times out.
    #[command(verbatim_doc_comment)]
    Run(Flags),
}

#[derive(clap::Args)]
pub(super) struct Flags {
    /// A role whose authority is `read-only` or `artifact-write`
    role: String,
    /// The client to start: `claude-code` or `codex`
    #[arg(long, value_parser = super::adapter)]
    runtime: &'static dyn Adapter,
    /// The file that holds its task
    #[arg(long, value_name = "FILE")]
    prompt_file: PathBuf,
    /// The folder that it works in [default: the project's root]
    #[arg(long, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// Save the reply as this file, which must be new. A bare name goes in `.harness/plans/`
    #[arg(long, value_name = "NEW.md")]
    artifact: Option<String>,
    /// Stop the client after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

pub(super) fn run(Command::Run(flags): &Command) -> Outcome {
    let prompt = read_prompt(&flags.prompt_file)?;
    let found = find_root(&project::working_folder()?);
    // Outside a project there are still the stock roles.
    let root = found.clone().unwrap_or_else(harness_project::nowhere);
    let compilation = project::compile(&root, None)?;
    show_if_failing(&root, &compilation.findings)?;
    let Compilation { catalog, config, facts, runtimes, .. } = &compilation;
    let findings = &mut Findings::default();
    let stances = Personal::load(findings).resolve(&facts.stances, &config.stances, findings);
    show_findings(&root, findings)?;

    let role = confined_role(flags, &compilation)?;
    let (adapter, name) = (flags.runtime, flags.runtime.name());
    let runtime = runtimes.iter().find(|runtime| runtime.name == name).ok_or_else(|| {
        Failure::new(format!("this project does not use `{name}`"), "add it to `runtimes`")
    })?;
    let workspace = enter(flags.workspace.as_deref().or(found.as_deref()))?;
    let detail = &Details::of(catalog).roles[role.id()];
    let artifact = flags.artifact.as_ref().map(|name| Artifact::new(&workspace, name, detail));
    let artifact = artifact.transpose()?;

    let binding = Posture::of(catalog, &stances).roles[role.id()];
    let timeout = Duration::from_secs(flags.timeout);
    let run = Run { adapter, runtime, role, binding, prompt, timeout };
    let reply = isolation::run(run)?;
    // Print the reply first, so that it is not lost if saving fails.
    print(&reply);
    if let Some(artifact) = artifact {
        let path = artifact.write(&reply)?;
        tell(format_args!("wrote {}", path.display()));
    }
    Ok(Status::Success)
}

fn read_prompt(path: &Path) -> Result<String, Failure> {
    let (mut bytes, shown) = (Vec::new(), path.display());
    let read =
        File::open(path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Failure::new(format!("cannot read {shown}: {cause}"), "check the path"))?;
    if bytes.len() > MOST_BYTES {
        let help = "put long material in the workspace, and name it in the prompt";
        return Err(Failure::new(format!("{shown} is over 1 MiB"), help));
    }
    let prompt = decode(&bytes).filter(|prompt| !prompt.trim().is_empty());
    prompt.ok_or_else(|| {
        Failure::new(format!("{shown} holds no text"), "write the task in it, as UTF-8")
    })
}

fn confined_role<'a>(
    flags: &Flags,
    compilation: &'a Compilation,
) -> Result<&'a Primitive<Role>, Failure> {
    let (id, catalog) = (&flags.role, &compilation.catalog);
    let Some(role) = catalog.roles.iter().find(|role| role.id() == id) else {
        let help = suggest(id, catalog.ids(Kind::Role));
        return Err(Failure::new(format!("unknown role `{id}`"), help));
    };
    match role.authority {
        Authority::WorkspaceWrite => Err(Failure::new(
            format!("`{id}` changes the working tree, which an isolated role cannot"),
            "start it as a subagent instead",
        )),
        Authority::ReadOnly if flags.artifact.is_some() => {
            Err(Failure::new(format!("`{id}` is read-only"), "leave out `--artifact`"))
        }
        _ => Ok(role),
    }
}

/// Changes to the workspace, because both the client and the adapter find settings from the working
/// folder.
fn enter(workspace: Option<&Path>) -> Result<PathBuf, Failure> {
    let workspace = workspace.unwrap_or(Path::new("."));
    env::set_current_dir(workspace).map_err(|cause| {
        Failure::new(
            format!("cannot enter {}: {cause}", workspace.display()),
            "name a folder that exists",
        )
    })?;
    project::working_folder()
}
