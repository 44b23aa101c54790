//! A formatter rewrites the whole repository, generated files and all.

use std::path::PathBuf;

use super::{AGENTS, LOCK, SIX, origin};
use crate::support::{Sandbox, run};

const UNTIDY: &str = r#"Title
=====
* one *thing*
* __another__, in a line that is long enough for a formatter which wraps prose to break it in two
   1) first
   1) second

a|b
-|-
1|`2`
***
```js
const a = {b:'c', d:x=>x}
```
```yaml
a:   [ 'b',c ]
```
"#;

fn write_untidy_sources(project: &Sandbox) {
    let text = format!("text = '''\n{UNTIDY}'''\n");
    let described = format!(
        "description = 'Say \"it\", and do not stop until it is said in the very words that were asked for.'\n{text}"
    );
    project.write("primitives/rules/untidy.toml", format!("{text}opt_out = 'taste'"));
    project.write(
        "primitives/rules/scoped.toml",
        format!("{text}opt_out = 'taste'\npaths = ['*.rs']"),
    );
    project.write("primitives/skills/untidy.toml", &described);
    project.write("primitives/skills/untidy/notes.md", UNTIDY);
    project.write("primitives/skills/untidy/run.js", "#!/usr/bin/env node\nconsole.log( 'a' )\n");
    project.write("primitives/workflows/tidy.toml", &described);
    project.write("primitives/mcp/wiki.toml", "command = 'wiki'\nargs = ['--a', 'b']");
}

#[test]
fn a_change_of_layout_is_no_hand_edit_and_a_change_of_words_is() {
    let project = origin("catalog = false");
    project.replace(AGENTS, "* Never run *mmm*.", "- Never run\n  _mmm_.");
    project.is_current(&["mmm"]).run("generate").says("0 changes");
    project.add_rule("aaa", "").run("generate --check").expect(1).never_says("by hand");
    project.generate().is_current(&["aaa", "mmm"]);

    let written = project.read(AGENTS);
    project.replace(AGENTS, "*mmm*.", "*mmm*!").run("generate --check").expect(1);
    project.replace("primitives/rules/no-mmm.toml", "Never", "Do not");
    project.run("generate").expect(2).says("AGENTS.md was edited by hand");
    project.write(AGENTS, written).generate().is_current(&["aaa", "mmm"]);
}

#[test]
fn a_change_to_a_source_arrives_even_if_a_formatter_could_have_made_it() {
    let project = origin("catalog = false");
    project.write("primitives/skills/a.toml", "description = 'A.'\ntext = 'A.'");
    project.write("primitives/skills/a/sum.js", "f((a + b) * c)").generate();
    project.write("primitives/skills/a/sum.js", "f(a + b * c)").run("generate --check").expect(1);
    assert_eq!(project.generate().read(".claude/skills/a/sum.js"), "f(a + b * c)");

    project.write("primitives/rules/sum.toml", rule_with_code("a || b")).generate();
    project.replace("primitives/rules/sum.toml", "a || b", "a | b");
    project.run("generate --check").expect(1);
    assert!(project.generate().read(AGENTS).contains("a | b") && !project.has(".harness/edits"));
}

#[test]
fn a_change_to_a_script_that_a_formatter_could_have_made_is_never_lost() {
    const SOURCE: &str = "primitives/skills/a/sum.js";
    const SCRIPT: &str = ".claude/skills/a/sum.js";
    const COPY: &str = ".harness/edits/.claude/skills/a/sum.js.kept";
    let project = origin("catalog = false");
    project.write("primitives/skills/a.toml", "description = 'A.'\ntext = 'A.'");
    project.write(SOURCE, "f(a)").generate().write(SOURCE, "f(a + b * c)").generate();
    assert!(!project.has(".harness/edits"));

    project.write(SCRIPT, "f((a + b) * c)").write(SOURCE, "g(a + b * c)");
    project.run("generate").expect(0).says(&format!("{COPY} keeps it"));
    assert_eq!([project.read(SCRIPT), project.read(COPY)], ["g(a + b * c)", "f((a + b) * c)"]);

    project.write(SCRIPT, "g((a + b) * c)").run("uninstall --project").expect(0).says(COPY);
    assert_eq!(project.read(&format!("{COPY}.2")), "g((a + b) * c)");
}

fn rule_with_code(code: &str) -> String {
    format!("text = '''\nWrite:\n\n```js\n{code}\n```\n'''\nopt_out = 'taste'")
}

#[test]
fn changed_code_stays_in_its_section_until_that_rule_changes() {
    let project = origin("catalog = false");
    project.write("primitives/rules/sum.toml", rule_with_code("f(a + b * c)")).generate();
    project.replace(AGENTS, "a + b", "(a + b)").add_rule("aaa", "").generate();
    assert!(project.is_current(&["aaa", "mmm"]).read(AGENTS).contains("f((a + b) * c)"));
    assert!(!project.has(".harness/edits"));

    project.write("primitives/rules/sum.toml", rule_with_code("g(a)")).generate();
    assert!(project.read(AGENTS).contains("g(a)"));
    assert!(project.read(".harness/edits/AGENTS.md.kept").contains("f((a + b) * c)"));
}

/// Runs one of the formatters that `.ci/formatters` installs.
#[track_caller]
fn format(project: &Sandbox, line: &str) {
    let folder = std::env::var_os("HARNESS_TEST_FORMATTERS");
    let folder =
        PathBuf::from(folder.expect("set HARNESS_TEST_FORMATTERS to what .ci/formatters prints"));
    let mut words = line.split(' ');
    let mut formatter = project.program(folder.join(words.next().unwrap()));
    // The folder holds `node` too, which a sandbox's `PATH` may lack.
    run(formatter.env("PATH", &folder).args(words), "").expect(0);
}

#[test]
#[ignore = "needs Prettier and oxfmt"]
fn formatters_find_nothing_to_change_in_the_stock_output() {
    let project = Sandbox::new(&SIX.replace('\'', "\""));
    project.generate();
    format(&project, "prettier --check .");
    format(&project, "oxfmt --check .");
}

#[test]
#[ignore = "needs Prettier and oxfmt"]
fn two_clones_add_rules_format_merge_and_rebase() {
    for formatter in [
        "prettier --write .",
        "prettier --write --prose-wrap=always --single-quote --no-semi --use-tabs --print-width=60 .",
        "oxfmt .",
    ] {
        let tidy = |clone: &Sandbox, programs: &[&str]| {
            format(clone, formatter);
            clone.is_current(programs).commit_all();
        };
        let origin = origin(&format!("catalog = false\n{SIX}"));
        write_untidy_sources(&origin);
        let written = origin.generate().read(AGENTS);
        tidy(&origin, &["mmm"]);
        assert_ne!(origin.read(AGENTS), written);

        let [ours, theirs] = [origin.cloned(), origin.cloned()];
        tidy(ours.add_rule("aaa", "").generate(), &["aaa", "mmm"]);
        tidy(theirs.add_rule("zzz", "").generate(), &["mmm", "zzz"]);
        assert_eq!(ours.pull("--no-rebase", &theirs), [""; 0], "{formatter}");
        ours.is_current(&["aaa", "mmm", "zzz"]);

        // One side forgets to format, and the other's rule lands at the same place.
        theirs.add_rule("aab", "").generate().commit_all();
        let conflicts = theirs.pull("--rebase", &ours);
        assert!(conflicts.contains(&AGENTS.to_owned()) && !conflicts.contains(&LOCK.to_owned()));
        let all = ["aaa", "aab", "mmm", "zzz"];
        theirs.enforces(&all).run("generate --check").expect(1);
        theirs.generate().git("add -A").try_git("rebase --continue").expect(0);
        tidy(&theirs, &all);
        assert!(!theirs.has(".harness/edits"), "{formatter}");
        theirs.run("generate").says("0 changes");

        theirs.replace(AGENTS, "second", "last").run("generate").expect(2).says("by hand");
        theirs.git("checkout .").run("uninstall --project").expect(0);
        assert!(!theirs.has(AGENTS) && !theirs.has(".opencode"), "{formatter}");
    }
}
