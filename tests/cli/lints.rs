//! The full text of every finding.
//!
//! Each `lints/<name>.txt` holds a project's files, each under `--- <path>`, and then what `harness lint`
//! says. `UPDATE_EXPECT=1` rewrites that last part.

use std::fs;
use std::path::{Path, PathBuf};

use harness_core::finding::{Level, Lint};
use harness_core::keyword::Keyword;

use super::bare;

const OUTPUT: &str = "=== harness lint\n";

fn case(lint: Lint) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cli/lints/{lint}.txt"))
}

#[test]
fn every_lint_has_a_case() {
    let missing = Vec::from_iter(Lint::ALL.iter().filter(|lint| !case(**lint).exists()));
    assert!(missing.is_empty(), "add a file to tests/cli/lints for {missing:?}");
}

#[test]
fn each_case_gives_its_one_finding_in_these_words() {
    for &lint in Lint::ALL {
        let Ok(text) = fs::read_to_string(case(lint)) else { continue };
        let (files, expected) = text.split_once(OUTPUT).unwrap_or((&text, ""));
        let project = bare("");
        for file in files.split("--- ").skip(1) {
            let (path, content) = file.split_once('\n').unwrap();
            project.write(path, content.replace("<NUL>", "\0").replace("<AWS>", "AKIA"));
        }
        let run = project.run("lint");
        run.finds(&[lint.word()]).expect(i32::from(lint.default_level() == Level::Deny));
        let actual = format!("{}{}", run.stderr, run.stdout);
        let actual = actual.replace(env!("CARGO_PKG_VERSION"), "<VERSION>");
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            fs::write(case(lint), format!("{files}{OUTPUT}{actual}")).unwrap();
        } else {
            assert!(actual == expected, "{lint} now reads:\n{actual}\nand not:\n{expected}");
        }
    }
}
