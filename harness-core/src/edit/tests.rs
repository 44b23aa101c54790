//! An edit and a file go in, and the file afterwards comes out.

use super::{Edit, Step};

fn replace(old: &str, new: &str, is_everywhere: bool) -> Edit {
    Edit::Replace { old: old.into(), new: new.into(), is_everywhere }
}

fn envelope(body: &str) -> Option<Vec<Step>> {
    Step::of_envelope(&format!("*** Begin Patch\n{body}\n*** End Patch\n"))
}

#[test]
fn a_replacement_needs_one_match_unless_it_is_for_all() {
    for (edit, before, after) in [
        (replace("a", "b", false), "a c", Some("b c")),
        (replace("a", "b", false), "a a", None),
        (replace("a", "b", true), "a a", Some("b b")),
        (replace("a", "b", true), "c", None),
        (replace("", "b", false), "\n", Some("b")),
        (replace("", "b", true), "c", None),
        (replace("a\r\nb", "c\r\nd", false), "a\nb\n", Some("c\nd\n")),
        (Edit::Set("a\r\n".into()), "b", Some("a\n")),
    ] {
        assert_eq!(edit.apply(before).as_deref(), after, "{edit:?}");
    }
}

#[test]
fn a_replacement_cannot_multiply_a_file_without_bound() {
    assert_eq!(replace("a", &"b".repeat(1 << 20), true).apply(&"a".repeat(1 << 10)), None);
}

#[test]
fn an_update_lands_where_the_clients_put_it() {
    for (hunks, before, after) in [
        ("@@\n-x\n+y", "x\nx\n", Some("y\nx\n")),
        ("-x\n+y", "x", Some("y\n")),
        ("@@ b\n-x\n+y", "a\nx\nb\nx\n", Some("a\nx\nb\ny\n")),
        ("@@ x\n-x\n+y", "x\nx\n", Some("x\ny\n")),
        (
            "@@ class B\n@@ def f\n-x\n+y",
            "def f\nx\nclass B\ndef f\nx\n",
            Some("def f\nx\nclass B\ndef f\ny\n"),
        ),
        ("@@\n-x\n+y\n*** End of File", "x\nx\n", Some("x\ny\n")),
        ("@@ a\n+y\n@@\n-b\n+c", "a\nb\n", Some("a\nc\ny\n")),
        ("@@\n-x\n+y", " x\nx \nx\n", Some(" x\nx \ny\n")),
        ("@@\n-x\n+y", " x\nx \n", Some(" x\ny\n")),
        ("@@\n-x\n+y\n", "a\nx\n", Some("a\ny\n")),
        ("@@\n a\n\n-x\n+y", "a\n\nx\n", Some("a\n\ny\n")),
        ("@@\r\n-x\r\n+y\r", "x\n", Some("y\n")),
        ("@@\n-b\n+c\n@@\n-a\n+d", "a\nb\n", None),
        ("@@\n a\n-x\n+y\n b", "  a\nx\nb \n", Some("  a\ny\nb \n")),
        ("@@ z\n-x\n+y", "x\n", None),
    ] {
        let steps = envelope(&format!("*** Update File: f\n{hunks}")).unwrap();
        assert_eq!(steps[0].edit.apply(before).as_deref(), after, "{hunks}");
    }
}

#[test]
fn an_envelope_adds_deletes_and_moves() {
    let steps = envelope(
        "*** Add File: a\n+1\n+\n\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n@@\n-x",
    );
    let steps = steps.unwrap();
    let moved = [Step::new("d", Edit::CopyOf("c".into())), Step::new("c", Edit::Delete)];
    assert_eq!(
        steps[..2],
        [Step::new("a", Edit::Set("1\n\n".into())), Step::new("b", Edit::Delete)]
    );
    assert_eq!(steps[2..4], moved);
    assert_eq!((&*steps[4].path, steps[4].edit.apply("x\ny\n").unwrap()), ("d", "y\n".into()));
}

#[test]
fn an_envelope_that_clients_read_differently_has_no_steps() {
    for body in [
        "*** Add File: a \n+1",
        "*** Add File: a\n+1\n *** Add File: b\n+2",
        "*** Update File: a\n *** Move to: b\n@@\n-x",
        "*** Update File: a\n-x\n*** End of File\n *** Add File: b\n+2",
        "*** Update File: a\n@@\nx",
        "*** Delete File: a\n+1",
        "*** Copy File: a",
    ] {
        assert_eq!(envelope(body), None, "{body}");
    }
}

#[test]
fn a_diff_lands_nearest_to_its_line_numbers() {
    for (hunks, before, after) in [
        ("@@ -3 +3 @@\n-x\n+y\n", "x\na\nx\n", "x\na\ny\n"),
        ("@@ -9 +9 @@\n-x\n+y\n", "x\nx\na\n", "x\ny\na\n"),
        ("@@ -1,0 +2 @@\n+y\n", "a\nb\n", "a\ny\nb\n"),
        ("@@ -0,0 +1 @@\n+y\n", "a\n", "y\na\n"),
        ("@@ -1,2 +1,2 @@ f\n a\n--- b\n\\ No newline\n+++ c\n", "a\n-- b", "a\n++ c\n"),
    ] {
        let steps = Step::of_diff(&format!("--- a/f\n+++ b/f\n{hunks}"), 1).unwrap();
        assert_eq!(steps[0].edit.apply(before).as_deref(), Some(after), "{hunks}");
    }
}

#[test]
fn a_diff_adds_deletes_and_moves() {
    let diff = "diff --git a/a b/a\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+1\n\
                --- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-2\nrename from c\nrename to d\n";
    let expected = [
        Step::new("a", Edit::Set("1\n".into())),
        Step::new("b", Edit::Delete),
        Step::new("d", Edit::CopyOf("c".into())),
        Step::new("c", Edit::Delete),
    ];
    assert_eq!(Step::of_diff(diff, 1).unwrap(), expected);
}

#[test]
fn a_diff_with_wrong_counts_or_two_names_has_no_steps() {
    for diff in [
        "--- f\n+++ f\n@@ -1 +1 @@\n-x\n+y\n+z\n",
        "--- f\n+++ f\n@@ -1,5 +1,5 @@\n-x\n+y\n",
        "--- f.orig\n+++ f\n@@ -1 +1 @@\n-x\n+y\n",
    ] {
        assert_eq!(Step::of_diff(diff, 0), None, "{diff}");
    }
}
