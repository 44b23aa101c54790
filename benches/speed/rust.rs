//! What Rust rules cost: the crates and the cold build of a rules crate, and a hook call that needs its binary.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::NamedTempFile;

use crate::build::cargo;
use crate::hook::{Project, is_denial, is_silent};
use crate::race::{race, succeed};
use crate::table::Table;
use crate::workshop::{Workshop, write};
use crate::{CHECKOUT, Result};

const MOST_CRATES: usize = 50;
const ROUNDS: usize = 1000;
const LINE: &str = "git status --short";
const ABOUT_COMMANDS: &str =
    "fn rule(it: &harness::Command) -> bool { it.program() == \"forbidden\" }";
const ABOUT_FILES: &str = "fn rule(it: &harness::FileChange) -> bool { it.is_deleted() }";

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let [light, full] = ["rules", "runtime"].map(|it| consumer(workshop, it, it, ABOUT_COMMANDS));
    let (light, full) = (light?, full?);
    let tree = succeed(&mut cargo(&light, "tree --edges normal,build --prefix none"))?;
    let crates = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)"))).len();
    table
        .row("A crate with `rules`", None)
        .result(format!("{crates} crates, itself included"))
        .goal(format!("≤ {MOST_CRATES}"), crates <= MOST_CRATES);

    let [with_rules, with_runtime] = [processor_seconds(&light)?, processor_seconds(&full)?];
    table
        .row("Cold build with `runtime`", None)
        .result(format!("{with_runtime:.0} processor seconds"));
    table
        .row("Cold build with `rules`", None)
        .result(format!("{with_rules:.0} processor seconds"))
        .result(format!("{:.2}× `runtime`", with_rules / with_runtime))
        .goal("≤ ⅓".to_owned(), with_rules * 3.0 <= with_runtime);

    let unconcerned = consumer(workshop, "files", "rules", ABOUT_FILES)?;
    succeed(cargo(&unconcerned, "build").env("CARGO_TARGET_DIR", light.join("target")))?;
    let [needed, unconcerned] = [light, unconcerned].map(|root| Project { workshop, root });
    succeed(&mut workshop.harness(&needed.root, "trust --yes"))?;
    // The other project is not trusted, so its binary cannot be what keeps the hook silent.
    let contestants = [
        unconcerned.hook(LINE, is_silent)?,
        needed.hook(LINE, is_silent)?,
        needed.hook("forbidden", is_denial)?,
    ];
    let [without, silent, denied] = race(ROUNDS, contestants)?;
    table
        .row("Hook, a call that concerns no Rust rule", Some(without))
        .result("one process".into());
    for (case, figures) in [("silent", silent), ("denied", denied)] {
        table.row(format!("Hook, a trivial Rust rule, {case}"), Some(figures)).within(
            figures.over(without),
            "a call that concerns none",
            2.0,
        );
    }
    Ok(())
}

/// A project with the stock catalog, and a crate that enforces `function`.
fn consumer(workshop: &Workshop, name: &str, feature: &str, function: &str) -> Result<PathBuf> {
    let root = workshop.path(name);
    let harness = format!("harness = {{ path = {CHECKOUT:?}, default-features = false");
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n\
         [dependencies]\n{harness}, features = ['{feature}'] }}\n[build-dependencies]\n{harness} }}\n"
    );
    let main = "fn main() -> std::process::ExitCode { harness::main!() }";
    let source = format!("/// Do not.\n#[harness::rule(enforce = \"deny\")]\n{function}\n{main}");
    write(&root.join("Cargo.toml"), &manifest)?;
    write(&root.join("harness.toml"), "")?;
    write(&root.join("build.rs"), "fn main() { harness::build(); }")?;
    write(&root.join("src/main.rs"), &source)?;
    // The same versions as the checkout's, which are already downloaded.
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), root.join("Cargo.lock"))?;
    Ok(root)
}

/// The user and system time of `cargo build`, with every compiler that it starts.
fn processor_seconds(root: &Path) -> Result<f64> {
    let (build, report) = (cargo(root, "build"), NamedTempFile::new()?);
    let mut timed = Command::new("time");
    timed.args(["--format=%U %S", "--output"]).arg(report.path());
    timed.arg(build.get_program()).args(build.get_args()).current_dir(root).env_clear();
    succeed(timed.envs(build.get_envs().filter_map(|(name, value)| Some((name, value?)))))?;
    let times = fs::read_to_string(report.path())?;
    Ok(times.split_whitespace().map(str::parse::<f64>).sum::<std::result::Result<_, _>>()?)
}
