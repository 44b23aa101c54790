use serde_json::json;

use super::{repository, stock};

#[test]
fn deleting_a_persons_work_asks_and_names_it() {
    let sandbox = repository("");
    sandbox.lets_pass(&["rm -rf src", "rm src/a.rs", "git rm -rf src", "rm -f missing"]);
    sandbox.write("src/a.rs", "modified").write("src/b.rs", "staged").git("add src/b.rs");
    sandbox.write("src/deep/new.rs", "untracked");
    sandbox.asks("in `src/a.rs`, `src/b.rs`, `src/deep/new.rs`.", &["rm -rf src", "rm -r ./src/"]);
    sandbox.asks("in `src/a.rs`, `src/b.rs`.", &["rm src/*", "git rm -rf src", "rm src/?.rs"]);
    sandbox.asks("in `src/deep/new.rs`.", &["cd src/deep && rm -f *", "rm src/**/new.rs"]);
    sandbox.asks(
        "in `src/a.rs`.",
        &[
            "rm src/a.rs",
            "unlink src/a.rs",
            "cd docs && rm ../src/a.rs",
            "rm \"$PWD/src/a.rs\" docs/guide.md",
            "for f in src/a.rs; do rm \"$f\"; done",
            "cargo test && bash -c 'rm src/{a,z}.rs'",
            "git -C src rm --force a.rs",
            "npx rimraf src/a.rs",
            "python3 -c 'import os; os.system(\"rm src/a.rs\")'",
        ],
    );
    sandbox.asks("`src/deep/new.rs`", &["python3 -c 'import shutil; shutil.rmtree(\"src\")'"]);
    sandbox.lets_pass(&[
        "rm -rf docs src/deep/c.rs",
        "rm src",
        "git rm src/a.rs",
        "git rm -f --cached src/a.rs",
        "ssh host rm -rf src",
        "echo rm -rf src",
    ]);
    sandbox.before_shell("codex", "rm -rf src").decides("deny").says("harness approve");
}

#[test]
fn odd_names_are_found_and_a_long_list_is_cut() {
    let sandbox = repository("");
    sandbox.write("app/[id]/my page.tsx", "new").write("app/.hidden", "new");
    sandbox.asks("in `app/[id]/my page.tsx`.", &["rm -r 'app/[id]'", "rm -r app/*"]);
    (0..8).for_each(|number| _ = sandbox.write(format!("notes/{number}"), "new"));
    sandbox.asks("`notes/4` and 3 more.", &["rm -r notes"]);
}

#[test]
fn ignored_output_never_asks() {
    let sandbox = repository("");
    let by_search = [
        "find . -name '*.pyc' -delete",
        "find . -type d -name __pycache__ -prune -exec rm -rf {} +",
        "cd src && find . -name '*.pyc' -print0 | xargs -0 rm -f",
    ];
    sandbox.lets_pass(&by_search);
    sandbox.write("target/debug/app", "built").write("target/debug/.env", "copied");
    sandbox.write("src/__pycache__/a.pyc", "built").write("src/notes.txt", "a person's");
    sandbox.lets_pass(&by_search).lets_pass(&[
        "rm -rf target",
        "rm -rf target/debug/* src/__pycache__",
        "find target -type f -delete",
        "cd target && find . -delete",
    ]);
    sandbox.asks(
        "Grade 3",
        &[
            "find . -name '*.txt' -delete",
            "find . -name '*.rs' -exec rm {} +",
            "find . -name '*.log' -delete",
            "find . -name '*.pyc' -o -name '*.rs' -delete",
            "find . -name '*.pyc' -exec rm -r {} src +",
            "find . -name '*.pyc' -fprint list -delete",
            "(ls; find . -name '*.pyc') | xargs rm",
            "git clean -fdX",
        ],
    );
    assert!(sandbox.has("src/__pycache__/a.pyc") && !sandbox.has("list"));
}

#[test]
fn ignored_credentials_are_no_output() {
    let sandbox = repository("");
    sandbox.write("docs/.env", "A=1");
    sandbox.asks("`docs/.env`", &["rm docs/.env", "rm -r docs", "find . -name .env -delete"]);
    sandbox.session_runs("echo A=1 > .env").lets_pass(&["rm .env"]);
}

#[test]
fn what_the_line_does_first_counts() {
    let sandbox = repository("");
    sandbox.write("src/a.rs", "modified").write("docs/new.md", "untracked");
    sandbox.lets_pass(&[
        "touch x && rm x",
        "git stash && rm -rf src",
        "git stash push -u -m wip && rm -rf src docs",
        "git commit -am 'wip; more' && rm -rf src; ls | head",
        "git add -A && git commit -m wip && rm -rf src docs",
        "mv docs/new.md . && rm -rf docs",
    ]);
    sandbox.asks(
        "`src/a.rs`",
        &[
            "rm -rf src && git stash",
            "git stash || rm -rf src",
            "git commit -am wip; rm -rf src",
            "git commit -am wip | tail && rm -rf src",
            "git stash push docs && rm -rf src",
            "git stash && git stash pop && rm -rf src",
            "git add docs && git commit -m wip && rm -rf src",
            "mv src old && rm old/a.rs",
        ],
    );
    sandbox.asks(
        "`docs/new.md`",
        &[
            "git stash && rm -rf docs",
            "mv docs/new.md elsewhere/; rm -rf docs",
            "touch docs/new.md && rm docs/new.md",
            "mv docs/new.md x && mv x y.tmp && rm *.tmp",
            "mv docs/new.md docs/old.md && rm -r docs",
        ],
    );
}

#[test]
fn it_works_before_the_first_commit_and_is_silent_outside_git() {
    let sandbox = stock("");
    sandbox.write("src/a.rs", "a person's").session_writes("src/own.rs", "the session's");
    sandbox.lets_pass(&["rm -rf src"]).asks("discards", &["git restore src/a.rs"]);
    sandbox.git("init -q").asks("in `src/a.rs`.", &["rm -rf src"]);
    sandbox.git("add src").asks("in `src/a.rs`.", &["rm -rf src"]).lets_pass(&["rm src/own.rs"]);
}

#[test]
fn a_project_in_a_subfolder_guards_the_whole_repository() {
    let mut sandbox = repository("");
    sandbox.write("web/harness.toml", "").write("web/page.ts", "committed");
    sandbox.root.push("web");
    sandbox.generate().git("add -A").git("commit -qm web");
    sandbox.write("page.ts", "modified").write("../src/a.rs", "modified");
    sandbox.asks("in `page.ts`.", &["rm page.ts", "git restore ."]);
    sandbox.asks("src/a.rs`", &["rm -r ../src", "git restore :/src"]);
    sandbox.session_writes("../src/b.rs", "own").lets_pass(&["git restore ../src/b.rs"]);
}

#[test]
fn each_worktree_has_its_own_work() {
    let sandbox = repository("");
    sandbox.git("worktree add -q ../beside").git("worktree add -q .trees/inner");
    sandbox.lets_pass(&["rm -rf .trees"]);
    for tree in ["../beside", ".trees/inner"] {
        sandbox.write(format!("{tree}/src/a.rs"), "a person's");
        sandbox.session_writes(&format!("{tree}/src/b.rs"), "the session's");
        sandbox.asks("src/a.rs`.", &[&format!("cd {tree} && rm -r src")]);
        sandbox.lets_pass(&["rm -r src", &format!("git -C {tree} restore src/b.rs")]);
    }
    sandbox.asks("in `.trees/inner/src/a.rs`.", &["rm -rf .trees", "find .trees -delete"]);
}

#[test]
fn nested_repositories_and_submodules_are_looked_into() {
    let sandbox = repository("");
    sandbox.git("clone -q . ../origin").git("clone -q ../origin vendor/clone");
    sandbox.git("-c protocol.file.allow=always submodule add -q ../origin libs/sub");
    sandbox.git("commit -qm sub").lets_pass(&["rm -rf vendor libs", "rm -rf vendor/clone"]);
    sandbox.git("-C vendor/clone commit -q --allow-empty -m unpushed");
    sandbox.asks("in `vendor/clone/.git`.", &["rm -rf vendor", "rm -rf vendor/clone"]);
    sandbox.write("libs/sub/src/a.rs", "modified");
    let lines = ["rm -rf libs", "rm -rf libs/sub", "rm libs/sub/src/a.rs", "git rm -f libs/sub"];
    sandbox.asks("in `libs/sub/src/a.rs`.", &lines).lets_pass(&["git restore libs"]);
    sandbox.git("config submodule.recurse true").asks("src/a.rs", &["git restore libs"]);
    let commit = "git -c user.name=A -c user.email=a@example.com commit -qm a";
    sandbox.session_runs(&format!("git init -q own && cd own && touch a && git add a && {commit}"));
    sandbox.lets_pass(&["rm -rf own"]);
}

#[test]
fn a_link_is_followed_as_rm_follows_it() {
    let (sandbox, scratch) = (repository(""), tempfile::tempdir_in("/tmp").unwrap());
    sandbox.link("link", "src").git("add link").git("commit -qm link");
    sandbox.write("src/a.rs", "modified").link(scratch.path().join("link"), &sandbox.root);
    sandbox.lets_pass(&["rm -rf link"]);
    let from_outside = format!("rm -r {}/link/src", scratch.path().display());
    sandbox.asks("in `src/a.rs`.", &["rm -rf link/", "rm link/a.rs", &from_outside]);
    sandbox.session_writes("link/b.rs", "own").lets_pass(&["rm src/b.rs"]);
}

#[test]
fn a_patch_that_deletes_a_persons_work_is_held() {
    let sandbox = repository("");
    sandbox.write("src/a.rs", "modified\n");
    for (body, decision) in [
        ("*** Delete File: src/a.rs", "deny"),
        ("*** Delete File: src/b.rs", "none"),
        ("*** Update File: src/a.rs\n*** Move to: src/z.rs\n@@\n-modified\n+moved", "none"),
    ] {
        let input = json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch") });
        let call = json!({ "tool_name": "apply_patch", "tool_input": input });
        sandbox.hook("codex", "PreToolUse", call).decides(decision);
    }
}
