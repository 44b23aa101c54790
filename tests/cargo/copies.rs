//! A copy that Cargo made, or that nobody can work on, is checked and never written to.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::bench::{BARE, Bench, CHECKOUT, rust_rule, shared};
use crate::support::snapshot;

/// Makes `folder` a crate that names `harness` by version, as a package must, and finds it in this checkout.
fn portable(bench: &Bench, folder: &str, name: &str) {
    let path = format!("path = {CHECKOUT:?}");
    bench.package(folder, name).replace(&format!("{folder}/Cargo.toml"), &path, "version = \"*\"");
    bench
        .write(format!("{folder}/harness.toml"), BARE)
        .write(format!("{folder}/src/lib.rs"), rust_rule("Rust"))
        .write(".cargo/config.toml", format!("[patch.crates-io]\nharness = {{ {path} }}\n"));
}

fn has_build_step_marks(folder: &Path) -> bool {
    ["AGENTS.md", "harness.lock", "primitives", "templates", "target"]
        .iter()
        .any(|name| folder.join(name).exists())
}

#[test]
fn a_git_dependency_leaves_cargos_cache_alone() {
    let bench = Bench::empty();
    let _ = fs::remove_dir_all(shared("home/git"));
    portable(&bench, "../origin", "from-git");
    let plain = |name| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    bench
        .write("../origin/plain/Cargo.toml", plain("plain"))
        .write("../origin/plain/src/lib.rs", "");
    bench.git("-C ../origin init").git("-C ../origin add .").git("-C ../origin commit -m first");
    let source =
        format!("{{ git = \"file://{}\" }}", bench.home.with_file_name("origin").display());

    // Offline, Cargo clones not even a local repository, so a crate that needs no registry fetches it.
    let fetcher = format!("{}[dependencies]\nplain = {source}\n", plain("fetcher"));
    bench.write("../fetcher/Cargo.toml", fetcher).write("../fetcher/src/lib.rs", "");
    let mut fetch = bench.cargo_command("fetch");
    fetch.current_dir(bench.root.join("../fetcher")).env_remove("CARGO_NET_OFFLINE");
    crate::support::run(&mut fetch, "").expect(0);
    let cached = snapshot(&shared("home/git/checkouts"));
    let settings = cached.keys().find(|path| path.ends_with("harness.toml")).unwrap();

    bench.package(".", "git-user").append("Cargo.toml", &format!("from-git = {source}\n"));
    bench.write("harness.toml", BARE);
    bench.cargo("check").expect(0).says("from-git v0.1.0 (file://");
    assert!(bench.has("harness.lock"));
    assert_eq!(snapshot(&shared("home/git/checkouts")), cached);
    assert!(!has_build_step_marks(shared("home/git/checkouts").join(settings).parent().unwrap()));
}

#[test]
fn a_package_verifies_and_stays_as_it_was_packed() {
    let bench = Bench::empty();
    portable(&bench, ".", "packaged");
    bench.cargo("package --allow-dirty").expect(0).says("Compiling packaged");
    assert!(shared("target/package/packaged-0.1.0/harness.toml").exists());
    assert!(!has_build_step_marks(&shared("target/package/packaged-0.1.0")));
    assert!(!has_build_step_marks(&bench.root));
}

#[test]
fn the_documentation_builder_and_a_read_only_source_are_only_checked() {
    let bench = Bench::consumer("untouched", &rust_rule("Rust"));
    bench.cargo_with("DOCS_RS", "1", "check --lib").expect(0).never_says("warning");
    assert!(!has_build_step_marks(&bench.root));

    let set_mode = |mode| fs::set_permissions(&bench.root, Permissions::from_mode(mode)).unwrap();
    bench.append("src/lib.rs", "\n");
    set_mode(0o555);
    let check = bench.cargo("check --lib");
    set_mode(0o755);
    check.expect(0).says("untouched").never_says("warning");
    assert!(!has_build_step_marks(&bench.root));
}

#[test]
fn a_path_dependency_refreshes_only_its_own_folder() {
    let bench = Bench::consumer("outer", &rust_rule("Outer"));
    bench.package("inner", "inner").append("Cargo.toml", "inner = { path = \"inner\" }\n");
    bench.write("inner/harness.toml", BARE).write("inner/src/lib.rs", rust_rule("Inner"));

    bench.cargo("check -p inner").expect(0);
    assert!(bench.read("inner/AGENTS.md").contains("Obey Inner."));
    assert!(!has_build_step_marks(&bench.root));

    bench.cargo("check --lib").expect(0);
    assert!(!bench.read("AGENTS.md").contains("Inner"));
    assert!(!bench.read("inner/AGENTS.md").contains("Outer"));
}
