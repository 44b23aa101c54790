//! Files as editors really save them, and files that are far too much.

use crate::support::{NO_FORCE_PUSH, Sandbox};
use crate::{RULE, SETTINGS, bare, guarded, rule};

const SOURCES: [(&str, &str); 4] = [
    ("harness.toml", "catalog = false\n[stances]\ntone = \"dry\"\n"),
    (RULE, NO_FORCE_PUSH),
    (
        "primitives/stances/tone.toml",
        "default = \"dry\"\n[variants.dry]\ntext = '''\nSé.\nSo.\n'''\n",
    ),
    ("templates/claude-code/instructions.md.tera", "Ours\n{{ stances[0].text }}\n"),
];

#[test]
fn every_way_to_save_a_file_gives_the_clean_result() {
    let generated = |save: fn(&str) -> Vec<u8>| {
        let project = Sandbox::empty();
        SOURCES.iter().fold(&project, |project, (path, text)| project.write(path, save(text)));
        project.run("generate").expect(0).finds(&[]);
        SOURCES.iter().fold(&project, |project, (path, _)| project.remove(path)).files()
    };
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let clean = generated(|text| text.into());
    ways.into_iter().for_each(|way| assert_eq!(generated(way), clean));
}

#[test]
fn another_encoding_is_refused_at_its_line() {
    let project = bare("");
    project
        .write(RULE, b"opt_out = \"a\"\ntext = \"caf\xE9\"")
        .run("lint")
        .expect(1)
        .says("a.toml:2")
        .says("UTF-8");
}

#[test]
fn what_pasting_brings_along_is_named() {
    let pasted = [
        ("```toml", "fence"),
        ("text\u{A0}= 'a'", "no-break space"),
        ("text = “a”", "curly quotes"),
    ];
    for (content, cause) in pasted {
        bare("").write(RULE, content).run("lint").expect(1).says(cause);
    }
}

#[test]
fn what_editors_leave_behind_is_ignored() {
    let project = guarded();
    for name in [".DS_Store", "a.toml~", ".a.toml.swp", "._a.toml", "README.md"] {
        project.write(format!("primitives/rules/{name}"), "\0");
    }
    project.run("lint").expect(0).finds(&[]).says("1 primitive:");
}

#[test]
fn too_much_of_anything_gets_a_short_error() {
    let many = |piece: &str| piece.repeat(50_000);
    let cases = [
        (RULE, format!("a = {}", many("[")), "invalid-syntax"),
        (RULE, many("a.") + "a = 1", "invalid-syntax"),
        (RULE, many("k") + " = 1", "unknown key"),
        (RULE, String::from_iter((0..2000).map(|key| format!("k{key} = 1\n"))), "more findings"),
        (RULE, rule(&many("a/b.c ")), "over-token-cap"),
        (RULE, "#".repeat(17 << 20), "larger than 16 MiB"),
        (SETTINGS, many("{\"a\":"), "nesting depth"),
        ("templates/codex/agent.toml.tera", format!("{{{{{}", many("(")), "broken-template"),
    ];
    for (path, content, cause) in cases {
        let run = guarded().write(path, content).run("generate");
        assert!(run.expect(1).says(cause).stderr.len() < 30_000, "{cause}");
    }
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_ends() {
    guarded()
        .link("primitives/rules/again", "..")
        .run("lint")
        .expect(1)
        .finds(&["unreadable-file"]);
}
