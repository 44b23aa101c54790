//! Two rules that a pattern cannot state, since they depend on what the code means.

use harness::{FileChange, Violation};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// Outside tests, handle an error or `expect` it with a reason. Never add an `unwrap()`.
#[harness::rule(
    enforce = "deny",
    paths = ["src/**/*.rs"],
    fires = [{ path = "src/a.rs", after = "fn f() { g().unwrap(); }" }],
    quiet = [{ path = "src/a.rs", after = "#[test] fn f() { g().unwrap(); }" }],
)]
fn no_unwrap(file: &FileChange) -> Vec<Violation> {
    file.new_violations(|text| {
        let mut unwraps = Unwraps(Vec::new());
        unwraps.visit_file(&syn::parse_file(text).ok()?);
        Some(unwraps.0)
    })
}

struct Unwraps(Vec<Violation>);

impl Visit<'_> for Unwraps {
    fn visit_item(&mut self, item: &syn::Item) {
        let marks_a_test = |it: &syn::Attribute| {
            it.path().segments.last().is_some_and(|last| last.ident == "test")
                || it.parse_args::<syn::Ident>().is_ok_and(|condition| condition == "test")
        };
        match item {
            syn::Item::Fn(syn::ItemFn { attrs, .. })
            | syn::Item::Mod(syn::ItemMod { attrs, .. })
                if attrs.iter().any(marks_a_test) => {}
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if call.method == "unwrap" {
            self.0.push(Violation::new("this may panic").at_line(call.method.span().start().line));
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        arguments(call).iter().for_each(|it| self.visit_expr(it));
    }
}

/// Above each `unsafe` block, say why it is sound in a `// SAFETY:` comment.
#[harness::rule(
    enforce = "deny",
    paths = ["*.rs"],
    fires = [{ path = "a.rs", after = "fn f() { unsafe { g() } }" }],
    quiet = [{ path = "a.rs", after = "fn f() {\n// SAFETY: g has no preconditions.\nunsafe { g() } }" }],
)]
fn safety_comment(file: &FileChange) -> Vec<Violation> {
    file.new_violations(|text| {
        let (mut blocks, lines) = (UnsafeBlocks(Vec::new()), Vec::from_iter(text.lines()));
        blocks.visit_file(&syn::parse_file(text).ok()?);
        let is_explained = |line: usize| {
            let above = lines[..line - 1].iter().rev().map(|it| it.trim_start());
            above.take_while(|it| it.starts_with("//")).any(|it| it.contains("SAFETY:"))
        };
        let bare = blocks.0.into_iter().filter(|line| !is_explained(*line));
        Some(bare.map(|line| Violation::new("say why this is sound").at_line(line)).collect())
    })
}

/// The line of each `unsafe` block.
struct UnsafeBlocks(Vec<usize>);

impl Visit<'_> for UnsafeBlocks {
    fn visit_expr_unsafe(&mut self, block: &syn::ExprUnsafe) {
        self.0.push(block.unsafe_token.span.start().line);
        visit::visit_expr_unsafe(self, block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        arguments(call).iter().for_each(|it| self.visit_expr(it));
    }
}

/// `syn` leaves a macro's arguments as tokens. Those of `println!`, `vec!` and their like are expressions.
fn arguments(call: &syn::Macro) -> Punctuated<syn::Expr, syn::Token![,]> {
    call.parse_body_with(Punctuated::parse_terminated).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macro_hides_nothing() {
        let file = FileChange::added("src/a.rs", "fn f() { dbg!(g().unwrap(), unsafe { h() }); }");
        assert_eq!((no_unwrap(&file).len(), safety_comment(&file).len()), (1, 1));
    }

    #[test]
    fn an_old_unwrap_may_stay_and_move() {
        let before = "fn f() {\n    old().unwrap();\n}\n";
        let after = "fn f() {\n    new().unwrap();\n    let _ = old().unwrap();\n}\n";
        let found = no_unwrap(&FileChange::modified("src/a.rs", before, after));
        assert_eq!(found, [Violation::new("this may panic").at_line(2)]);
    }

    #[test]
    fn taking_the_comment_away_breaks_the_rule() {
        let before = "fn f() {\n    // SAFETY: it is.\n    unsafe { g() }\n}\n";
        let after = "fn f() {\n    unsafe { g() }\n}\n";
        assert_eq!(safety_comment(&FileChange::modified("a.rs", before, after))[0].line(), Some(2));
    }
}
