//! The stock catalog as a whole.

use std::path::Path;

use super::layering::primitives;
use crate::support::{Sandbox, run, snapshot};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn sources(folder: &str) -> impl Iterator<Item = (String, String)> {
    let files = snapshot(&Path::new(CHECKOUT).join(folder)).into_iter();
    files.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
}

#[test]
fn it_has_every_kind_in_full() {
    let all = primitives(&Sandbox::new(""));
    let counts = [
        ("rule", 11),
        ("stance", 9),
        ("role", 11),
        ("skill", 16),
        ("workflow", 7),
        ("presentation", 1),
        ("constraint", 4),
    ];
    for (kind, count) in counts {
        assert_eq!(
            all.iter().filter(|primitive| primitive["kind"] == kind).count(),
            count,
            "{kind}"
        );
    }
}

#[test]
fn it_leaves_half_of_each_cap_to_the_project() {
    Sandbox::new("caps = { tokens = 2101, lines = 100 }").run("lint").expect(0).finds(&[]);
}

#[test]
fn every_detector_has_examples_of_both_sorts() {
    for (path, text) in sources("primitives/detectors") {
        let detector: toml_edit::DocumentMut = text.parse().unwrap();
        let has = |key| {
            detector.get(key).and_then(|list| list.as_array()).is_some_and(|list| !list.is_empty())
        };
        assert!(has("fires") && has("quiet"), "{path}");
    }
}

#[test]
fn every_command_and_flag_that_it_mentions_exists() {
    let (nowhere, mut seen) = (Sandbox::empty(), 0);
    for (path, text) in sources("primitives").chain(sources("templates")) {
        for mention in text.split("`harness ").skip(1) {
            let words = mention.split('`').next().unwrap().split_whitespace();
            let command = words.clone().take_while(|word| word.starts_with(char::is_lowercase));
            let help = nowhere.run(&format!("{} --help", Vec::from_iter(command).join(" ")));
            assert_eq!(help.status, Some(0), "{path}: {}", help.stderr);
            words.filter(|word| word.starts_with("--")).fold(&help, |help, flag| help.says(flag));
            seen += 1;
        }
    }
    assert!(seen > 0);
}

/// The checkout declares the stock primitives as its own, so they meet every check that a project's do.
#[test]
fn the_committed_output_is_current_and_has_no_finding() {
    let nowhere = Sandbox::empty();
    run(nowhere.command("generate --check").current_dir(CHECKOUT), "").expect(0).finds(&[]);
}

#[test]
fn the_committed_output_is_what_a_first_build_writes() {
    let read = |path| std::fs::read_to_string(Path::new(CHECKOUT).join(path)).unwrap();
    let copy = Sandbox::new(&read("harness.toml"));
    for folder in ["primitives", "templates"] {
        sources(folder).for_each(|(path, text)| _ = copy.write(format!("{folder}/{path}"), text));
    }
    copy.generate();
    for (path, text) in sources("generated") {
        assert_eq!(copy.read(&format!("generated/{path}")), text, "{path}");
    }
}
