//! Compares what a page shows with the real thing, where the page may leave parts out.

/// Spacing does not count, and `…` stands for anything.
pub(crate) fn check(shown: &str, printed: &str) -> Result<(), String> {
    let [expected, real] = [shown, printed].map(|text| format!("\0{}\0", without_spacing(text)));
    match holds_in_order(&real, expected.split('…')) {
        true => Ok(()),
        false => Err(format!("the page shows\n{shown}\nbut it printed\n{printed}")),
    }
}

pub(crate) fn without_spacing(text: &str) -> String {
    text.split_whitespace().collect()
}

pub(crate) fn holds_in_order<'a>(text: &str, parts: impl IntoIterator<Item = &'a str>) -> bool {
    parts.into_iter().try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[test]
fn only_an_ellipsis_leaves_anything_out() {
    let is_accepted = |shown| check(shown, "one\ntwo  three\n").is_ok();
    assert!(["one two three", "one … three", "… two …"].into_iter().all(is_accepted));
    assert!(!["one two", "two three", "three … one"].into_iter().any(is_accepted));
}
