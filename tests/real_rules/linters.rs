//! The rules that a standard linter judges, each run for real through the hook.

use std::path::Path;

use super::read;
use crate::changes::Session;

/// A file that already breaks `rule` once, and text that an agent adds to it.
pub(super) struct Case {
    pub(super) rule: &'static str,
    old: &'static str,
    /// It keeps the rule, though a regular expression would likely object.
    kept: &'static str,
    /// Each line breaks the rule, though a regular expression would likely miss it.
    broken: &'static str,
}

pub(super) const CASES: [Case; 9] = [
    Case {
        rule: "codex/format-braces",
        old: r#"pub fn old(a: u8) -> String { format!("{}", a) }"#,
        kept: r#"pub fn kept(a: &str) -> String { format!("{}", a.len()) }"#,
        broken: r#"pub fn broken(b: u8) -> String { format!("\"{}\"", b) }"#,
    },
    Case {
        rule: "codex/inline-arguments",
        old: r#"pub fn old(a: u8) { println!("{}", a) }"#,
        kept: r#"pub const KEPT: &str = r"println!({}, a)";"#,
        broken: r#"pub fn broken(b: u8) { eprintln!("\"{:?}\"", b) }"#,
    },
    Case {
        rule: "codex/collapsed-ifs",
        old: "pub fn old(a: bool, b: bool) { if a { if b { panic!() } } }",
        kept: "pub fn kept(a: bool, b: bool) { if a { if b { panic!() } } else { todo!() } }",
        broken: "pub fn broken(c: bool, d: bool) { if c { if d { for _ in 0..2 { println!() } } } }",
    },
    Case {
        rule: "codex/method-references",
        old: "pub fn old(a: Option<&str>) -> Option<usize> { a.map(|it| it.len()) }",
        kept: "pub fn kept(a: Option<u8>, other: String) -> Option<String> { a.map(|_e| other.clone()) }",
        broken: "pub fn broken(b: Option<&str>) -> Option<String> { b.map(|text| text.to_uppercase()) }",
    },
    Case {
        rule: "codex/no-wildcard-arms",
        old: "pub enum E { A, B, C }\npub fn old(a: E) -> u8 { match a { E::A => 1, _ => 0 } }",
        kept: r#"pub fn kept(a: &str) -> u8 { match a { "a" => 1, _ => 0 } }"#,
        broken: "pub fn broken(b: E) -> bool { match b { E::B => true, _ => false } }",
    },
    Case {
        rule: "workers-sdk/strict-types",
        old: "export async function old(a: any) {}",
        kept: "export const kept = 'as any'; // a: any, and b!.c\nvoid old(1);",
        broken: "old(2);\nexport const list = new Array<any>();\nexport const first = kept.at(0)!;",
    },
    Case {
        rule: "workers-sdk/imports",
        old: "import fs from 'fs';",
        kept: "export const fixture = `import path from 'path';`;",
        broken: "import { Config } from './config'; export let config: Config;\nimport os from 'os';",
    },
    Case {
        rule: "workers-sdk/function-declarations",
        old: "export const old = () => 1;",
        kept: "export const kept = (1 + 2) * [3].map((it) => it).length;",
        broken: "export const broken: Handler = async <T>(request: T) => request;",
    },
    Case {
        rule: "workers-sdk/jsdoc",
        old: "export function old() {}\n/** Is documented already. */",
        kept: "export function kept(\n\tfast: boolean\n) {}",
        broken: "/* Is no JSDoc. */ export async function broken() {}",
    },
];

/// Tries each case of `repository` on the file at `path`, with the linters that lie in `folder`.
fn try_cases(repository: &str, path: &str, others: &[(&str, &str)], folder: &Path) {
    for Case { rule, old, kept, broken } in
        CASES.iter().filter(|it| it.rule.starts_with(repository))
    {
        let on_path = format!("command = \"export PATH='{}':$PATH; ", folder.display());
        let rule = read(&format!("{rule}.toml")).replace("command = \"", &on_path);
        let session = Session::with_rule(&rule, &[others, &[(path, &format!("{old}\n"))]].concat());
        session.run("trust --yes").expect(0);

        let repaired = format!("{old}\n{kept}\n");
        session.tool_write(path, &format!("{repaired}{broken}\n"));
        let stop = session.stop();
        stop.decides("block");
        for number in 1..=repaired.lines().count() + broken.lines().count() {
            let is_named = stop.stdout.contains(&format!("{path}:{number}:"));
            assert_eq!(is_named, number > repaired.lines().count(), "{number}: {}", stop.stdout);
        }
        session.tool_write(path, &repaired);
        session.stop().is_silent();
    }
}

#[test]
#[ignore = "needs clippy"]
fn clippy_judges_only_the_new_lines() {
    let manifest = "[package]\nname = 'codex-a'\nedition = '2024'\n[workspace]\n";
    let others = [("codex-rs/Cargo.toml", manifest), (".gitignore", "target\nCargo.lock\n")];
    try_cases("codex/", "codex-rs/src/lib.rs", &others, Path::new(env!("CARGO")).parent().unwrap());
}

#[test]
#[ignore = "needs oxlint and ast-grep"]
fn oxlint_and_ast_grep_judge_only_the_new_lines() {
    let folder = std::env::var_os("HARNESS_TEST_LINTERS");
    let folder = folder.expect("set HARNESS_TEST_LINTERS to what .ci/linters prints");
    let others = [
        ("tsconfig.json", r#"{ "compilerOptions": { "strict": true, "target": "esnext" } }"#),
        (".ast-grep/jsdoc.yml", &read("workers-sdk/jsdoc.yml")),
        (".ast-grep/function-declarations.yml", &read("workers-sdk/function-declarations.yml")),
    ];
    try_cases("workers-sdk/", "src/a.ts", &others, Path::new(&folder));
}
