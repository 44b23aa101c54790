//! A text as `harness.lock`, alone and as one side of a merge conflict.

use std::fs;

use harness_core::compile::plan_uninstall;
use harness_core::conflict::sides;
use harness_core::finding::Findings;
use harness_core::lock::{self, Guard, read_details, read_enforcement};
use harness_core::source::is_contained;

use super::{choose, pins};

const OTHER: &str = r#"{"harness-lock":2}
{"on":"rm","guard":{"rule":"other","enforce":"deny","matcher":{"shell":"rm"},"text":"No."}}
{"facts":{"stances":{},"guards_shell":true,"rendered":{},"controls":[]}}
"#;

pub fn check(input: &[u8]) {
    pins::check(input);
    check_uninstall(input);
    let text = String::from_utf8_lossy(input);
    let windows = text.replace('\n', "\r\n");
    let details = |text: &str| read_details(&mut text.as_bytes()).ok().map(|it| format!("{it:?}"));
    assert_eq!(details(&windows), details(&text), "line ends matter");
    assert_eq!(guards(windows.as_bytes()), guards(text.as_bytes()), "line ends matter");

    let Some(all) = guards(input) else { return };
    all.iter().for_each(|guard| drop(guard.check.criterion()));
    let some = read_enforcement(input, |trigger| trigger.len() % 2 == 0).expect("less is parsed");
    assert!(some.guards.iter().all(|guard| all.contains(guard)));
    let start = guards(&input[..choose(input, input.len())]);
    assert!(start.is_none_or(|it| it == all), "a file that ends early has fewer guards");
    if !["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marks| text.contains(marks)) {
        check_conflict(&format!("{text}\n"), &all);
    }
}

/// The guards of both sides are in force.
fn check_conflict(text: &str, own: &[Guard]) {
    let other = guards(OTHER.as_bytes()).expect("it is a lock file");
    for [ours, theirs] in [[text, OTHER], [OTHER, text]] {
        let merge = format!("<<<<<<< a\n{ours}||||||| b\n{text}=======\n{theirs}>>>>>>> c\n");
        assert_eq!(sides(&merge), Some([ours, theirs].map(str::to_owned)));
        // Damage after the facts is seen only in a conflict.
        let Some(both) = guards(merge.as_bytes()) else { continue };
        assert!(own.iter().chain(&other).all(|guard| both.contains(guard)), "a guard is lost");
    }
}

/// Whatever it claims to own, nothing outside the project is changed. The plan is not carried out.
fn check_uninstall(input: &[u8]) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let root = folder.path().join("app");
    fs::create_dir(&root).expect("the folder takes another");
    fs::write(root.join(lock::FILE), input).expect("the folder takes a file");
    for path in ["a.json", "../a.json"] {
        fs::write(root.join(path), r#"{"a":1}"#).expect("the folder takes a file");
    }
    for change in plan_uninstall(&root, &mut Findings::default()).changes {
        assert!(is_contained(&change.path), "it would {change}");
    }
}

fn guards(lock: &[u8]) -> Option<Vec<Guard>> {
    read_enforcement(lock, |_| true).ok().map(|it| it.guards)
}
