//! What a source may hold, and that none of it runs.

use super::{PINS, RULE, including, pinned, source};
use crate::support::{NO_FORCE_PUSH, Sandbox};

const FILES: &str = "primitives/skills/ship";

#[test]
fn no_hook_filter_or_attribute_takes_effect() {
    let source = source();
    let project = including(&source.url(), "");
    let mark = project.home.join("ran");
    let script = format!("#!/bin/sh\ntouch {}\n", mark.display());
    for folder in [".", FILES] {
        source
            .write(format!("{folder}/.gitattributes"), "* filter=sly export-ignore eol=crlf ident");
    }
    source
        .write(format!("{FILES}/id.md"), "$Id$\n")
        .write("README.md", "Not a primitive.")
        .commit_tree();
    for hook in ["post-checkout", "reference-transaction"] {
        source.write_runnable(&format!(".git/hooks/{hook}"), &script);
        project.write_runnable(&format!("../home/hooks/{hook}"), &script);
    }
    let hooks = project.home.join("hooks").display().to_string();
    let settings = format!(
        "[filter \"sly\"]\nsmudge = {hooks}/post-checkout\n[core]\nhooksPath = {hooks}\nautocrlf = true"
    );
    project.write("../home/.gitconfig", settings).update_pins().generate();
    assert!(!mark.exists());
    assert_eq!(project.read(".agents/skills/ship/id.md"), "$Id$\n");
    assert!(
        !project.read(PINS).contains("gitattributes") && !project.read(PINS).contains("README")
    );
}

#[test]
fn links_within_the_source_become_copies() {
    let source = source();
    source.write("docs/guide.md", "Guide.").link("docs/latest.md", "guide.md");
    source.link(format!("{FILES}/guide.md"), "../../../docs/latest.md");
    source.link(format!("{FILES}/all"), "../../../docs").link("unused", "/nowhere");
    let project = pinned(source.commit_tree());
    for path in ["guide.md", "all/guide.md", "all/latest.md"] {
        assert_eq!(project.read(&format!(".agents/skills/ship/{path}")), "Guide.");
    }
}

#[test]
fn links_that_lead_out_nowhere_or_in_a_circle_are_refused() {
    let source = source();
    let project = pinned(&source);
    let private = source.write("../private", "Private.").root.with_file_name("private");
    for target in [
        private.to_str().unwrap(),
        "../../../../private",
        "gone",
        "link",
        ".",
        "../../../.git/config",
    ] {
        source.link(format!("{FILES}/link"), target).commit_tree();
        project.leaves_alone("update", 2).says("ship/link` is a link");
    }
}

#[test]
fn submodules_large_files_and_odd_names_are_refused() {
    let source = source();
    let (project, first) = (pinned(&source), source.tip());
    let blob = |content: &[u8]| {
        let object = source.write("../blob", content).git_output("hash-object -w ../blob");
        format!("100644,{}", object.trim())
    };
    let (small, submodule) = (blob(b"a"), format!("160000,{first}"));
    let pointer = blob(b"version https://git-lfs.github.com/spec/v1\n");
    let (long, deep) = ("a".repeat(256), "a/".repeat(20) + "a");
    for (entry, names, complaint) in [
        (&submodule, &["vendor"][..], "is a submodule"),
        (&blob(&vec![b'a'; 9 << 20]), &["big.txt"], "8 MiB"),
        (&pointer, &["model.bin"], "Git LFS"),
        (&small, &["a:b"], "not a name"),
        (&small, &["a\u{1b}[2J"], r"a\u{1b}[2J` is not a name"),
        (&small, &[long.as_str()], "not a name"),
        (&small, &[deep.as_str()], "folders deep"),
        (&small, &["notes.md", "Notes.md"], "letter case"),
    ] {
        source.git(&format!("read-tree {first}"));
        for name in names {
            source.git(&format!(
                "-c core.ignoreCase=false update-index --add --cacheinfo {entry},{FILES}/{name}"
            ));
        }
        source.git("commit -m odd");
        project.leaves_alone("update", 2).says(complaint).says("in the source");
    }
}

#[test]
fn a_source_can_add_a_runtime_and_use_sha256() {
    let source = Sandbox::empty();
    let output =
        "{ each = 'instructions', template = 'cross-runtime/agents.md.tera', path = 'ACME.md' }";
    source.git("init --object-format=sha256").write(format!("agents/{RULE}"), NO_FORCE_PUSH);
    source.write("agents/templates/acme/runtime.toml", format!("title = 'A'\noutput = {output}"));
    source.write("agents/templates/web/index.html", "").commit_tree();
    let project = including(&source.url(), ", path = 'agents'");
    project
        .replace("harness.toml", "catalog", "runtimes = 'acme'\ncatalog")
        .update_pins()
        .generate();
    assert!(project.read("ACME.md").contains("Never force-push."));
    assert!(!project.read(PINS).contains("index.html"));
    including(&source.url(), "").leaves_alone("update", 2).says("holds no primitive");
}
