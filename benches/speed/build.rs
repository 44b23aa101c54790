//! What the build dependency costs a consumer: crates, a cold build, and a build with nothing to do.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::race::{Contestant, race, succeed};
use crate::rules::Rules;
use crate::table::Table;
use crate::workshop::{Workshop, write};
use crate::{CHECKOUT, Result};

const MOST_CRATES: usize = 47;
const MANIFEST: &str = "[package]\nname = 'consumer'\nedition = '2024'\n\n[workspace]\n";

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let (bare, consumer) = (workshop.path("bare"), workshop.path("consumer"));
    for root in [&bare, &consumer] {
        write(&root.join("Cargo.toml"), MANIFEST)?;
        write(&root.join("src/main.rs"), "fn main() {}")?;
    }
    add_harness(&consumer)?;

    let tree = succeed(&mut cargo(&consumer, "tree --edges normal,build --prefix none"))?;
    let crates: BTreeSet<_> =
        tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)")).collect();
    table
        .row("The build dependency", None)
        .result(format!("{} crates", crates.len()))
        .goal(format!("≤ {MOST_CRATES}"), crates.len() <= MOST_CRATES);

    let builds = || [build(&bare, "target/debug/consumer"), build(&consumer, "AGENTS.md")];
    let [bare_build, consumer_build] = builds();
    let cold = [bare_build.after(|| clean(&bare)), consumer_build.after(|| clean(&consumer))];
    for (case, [without, with]) in [("cold", race(1, cold)?), ("no-op", race(21, builds())?)] {
        let added = with.median.saturating_sub(without.median);
        table
            .row(format!("A consumer's {case} `cargo build`"), Some(with))
            .result(format!("{added:.1?} more than without `harness`"));
    }
    Ok(())
}

fn add_harness(root: &Path) -> Result {
    let dependency = format!("harness = {{ path = {CHECKOUT:?}, default-features = false }}");
    write(&root.join("Cargo.toml"), &format!("{MANIFEST}\n[build-dependencies]\n{dependency}\n"))?;
    write(&root.join("build.rs"), "fn main() { harness::build(); }")?;
    // The same versions as the checkout's, which are already downloaded.
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), root.join("Cargo.lock"))?;
    Rules::Enforced(20).write(root, true)
}

fn build(root: &Path, product: &str) -> Contestant<'static> {
    let product = root.join(product);
    Contestant::new(cargo(root, "build"), move |_| product.is_file())
}

fn clean(root: &Path) -> Result {
    succeed(&mut cargo(root, "clean")).map(drop)
}

/// Cargo needs the user's toolchain and downloads, but none of their build settings.
pub(crate) fn cargo(root: &Path, arguments: &str) -> Command {
    let kept = ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"];
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg("--offline").args(arguments.split(' ')).current_dir(root).env_clear();
    cargo.envs(kept.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
    cargo.env("CARGO_TARGET_DIR", root.join("target"));
    cargo
}
