//! What the compiler shows for each misuse of an attribute: one error for one mistake, at its tokens.
//!
//! After a deliberate change, `TRYBUILD=overwrite cargo test --test ui` rewrites the expected text.

#![cfg(feature = "runtime")]

#[test]
fn each_mistake_gives_one_error_and_every_attribute_compiles() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/fail/*.rs");
    cases.pass("tests/ui/pass/*.rs");
}
