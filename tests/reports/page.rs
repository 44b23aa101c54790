//! `harness usage --html`.

use super::transcript::{Transcript, priced_project};
use crate::support::{self, NO_FORCE_PUSH, Sandbox};

#[track_caller]
fn page(sandbox: &Sandbox) -> String {
    sandbox.run("usage --all --html -").expect(0).stdout.clone()
}

#[track_caller]
fn assert_holds(page: &str, pieces: &[&str]) {
    pieces.iter().for_each(|piece| assert!(page.contains(piece), "no `{piece}` in:\n{page}"));
}

#[test]
fn the_page_has_a_block_for_each_day_and_model_and_needs_nothing_else() {
    let sandbox = priced_project("");
    let mut session = Transcript::session(&sandbox, "s1");
    session.reply(400_000);
    session.day = "2026-03-11";
    session.reply(100_000);
    Transcript::subagent(&sandbox, "a1", "gatherer").reply(200_000);
    let page = page(&sandbox);
    assert_holds(
        &page,
        &[
            r#"y="0.00%" width="10.86%" height="100.00%"><title>2026-03-09, small-model: $6.00<"#,
            r#"y="83.33%" width="10.86%" height="16.67%"><title>2026-03-11, small-model: $1.00<"#,
            "<title>2026-03-09, small-model: 600k<",
            "<dd>$7.00</dd>",
            r#"<th scope="row">gatherer</th>"#,
        ],
    );
    for outside in
        ["<script", "<link", "src=", "href=", "url(", "@import", "http:", "https:", "Partial"]
    {
        assert!(!page.contains(outside), "`{outside}`");
    }
}

#[test]
fn every_name_from_a_transcript_is_text() {
    let sandbox = priced_project("");
    let name = |kind: &str| format!("{kind}\"'><img onerror=x>&{{{{ 7 * 7 }}}}");
    let model = name("model");
    let mut subagent = Transcript::subagent(&sandbox, "a1", &name("role"));
    (subagent.model, subagent.cwd) = (&model, sandbox.home.join(name("repo")));
    subagent.reply(10);
    let page = page(&sandbox);
    assert!(!page.contains("<img"));
    // The ledger keeps no such name of a model or a role, but a folder may be called anything.
    let escaped = "repo&quot;&#39;&gt;&lt;img onerror=x&gt;&amp;{{ 7 * 7 }}";
    assert_holds(&page, &[&format!("{escaped}</th>"), r#"<th scope="row">other</th>"#]);

    // Inside the folder, its name is in the title and the heading too.
    sandbox.write(subagent.cwd.join("harness.toml"), "");
    let inside = support::run(sandbox.command("usage --html -").current_dir(&subagent.cwd), "");
    assert_eq!(
        inside.expect(0).never_says("<img").stdout.matches(&format!("{escaped}, ")).count(),
        2
    );
}

#[test]
fn unpriced_and_partial_figures_are_marked() {
    let sandbox = priced_project("");
    let mut session = Transcript::session(&sandbox, "s1");
    session.model = "new-model";
    session.reply(500);
    assert_holds(&page(&sandbox), &[r#"<dd><span class="unpriced">"#, "Nothing to draw"]);
    session.model = "small-model";
    session.reply(100_000).reply(None);
    assert_holds(
        &page(&sandbox),
        &[
            "<dd>≥\u{202F}$1.00</dd>",
            "<dd>≥\u{202F}101k</dd>",
            "left out of the dollars: new-model.",
            "<b>Partial</b>: 1 response without token counts.",
            r#"<circle class="gap""#,
        ],
    );
}

#[test]
fn a_rule_is_drawn_with_its_interval() {
    let sandbox = priced_project("catalog = false");
    Transcript::session(&sandbox, "s1").call(1, &["git push -f"; 5]).call(1, &["git push"; 15]);
    assert_holds(&page(&sandbox), &["This project has no rules."]);
    let rule = format!("{NO_FORCE_PUSH}opportunity = {{ shell = 'git push' }}");
    sandbox.write("primitives/rules/no-force-push.toml", rule);
    assert_holds(&page(&sandbox), &[r#"x1="11.2%" x2="46.9%""#, r#"cx="25.0%""#, ">contested<"]);
}

#[test]
fn rules_are_quoted_and_the_violations_of_sessions_whose_stance_is_unknown_are_shown() {
    let sandbox = priced_project("");
    Transcript::session(&sandbox, "s1").call(1, &["git commit -m stuff"; 7]);
    sandbox.write("primitives/rules/no-force-push.toml", NO_FORCE_PUSH);
    let page = page(&sandbox);
    assert_holds(&page, &[r#"<td colspan="9">Never force-push.<"#, "<b>promote</b>: "]);
    let mut rows = page.split_once(">non-conventional-commit</th>").unwrap().1.split("<th ");
    assert_holds(rows.next().unwrap(), &[r#""violations">0<"#]);
    assert_holds(rows.next().unwrap(), &[">stance unknown<", r#""violations">7<"#]);
}

#[test]
fn a_long_history_of_many_models_stays_a_small_drawing() {
    let sandbox = priced_project("");
    let mut session = Transcript::session(&sandbox, "s1");
    for model in ["a", "b", "c", "d", "e", "f", "g"] {
        session.model = model;
        session.reply(10);
    }
    session.day = "2025-09-01";
    session.reply(10);
    assert_holds(&page(&sandbox), &["Output tokens by week", "2026-03-03, other models: 20<"]);
    session.day = "0001-01-01";
    session.reply(10);
    assert!(page(&sandbox).len() < 60_000);
}

#[test]
fn an_empty_page_says_so_and_only_a_page_is_ever_replaced() {
    let sandbox = Sandbox::empty();
    (0..2).for_each(|_| _ = sandbox.run("usage --html").expect(0).says("wrote harness-usage.html"));
    assert_holds(&sandbox.read("harness-usage.html"), &["No sessions here yet."]);
    sandbox
        .write("index.html", "mine")
        .run("usage --html index.html")
        .expect(2)
        .says("no usage page");
    assert_eq!(sandbox.read("index.html"), "mine");
}

#[test]
fn flags_that_would_be_ignored_are_refused() {
    let pairs = [
        "--html --json",
        "--html --rules",
        "--html --budgets",
        "--write",
        "--write --html",
        "--write --rules",
        "--dry-run",
        "--dry-run --budgets",
        "--export --dry-run --days 3",
    ];
    for flags in pairs {
        Sandbox::new("").run(&format!("usage {flags}")).expect(2).says("Usage:");
    }
}
