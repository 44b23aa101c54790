//! Who decides what each command writes.

use super::parse;
use crate::shell::internal::Writer::{self, Hand, History, Nothing, Program};
use crate::shell::writer::WRITERS;

/// The writers of a line other than `Nothing`, in order.
fn writers(line: &str) -> Vec<Writer> {
    let script = parse(line);
    let writers = (0..script.commands().len()).map(|index| script.writer(index));
    writers.filter(|writer| *writer != Nothing).collect()
}

fn assert_each(lines: &[&str], expected: &[Writer]) {
    for line in lines {
        assert_eq!(writers(line), expected, "{line}");
    }
}

#[test]
fn readers_and_bookkeeping_write_nothing() {
    let lines = [
        "cd a && ls -l | grep b | sort | tee /dev/null 2>/dev/null >&2",
        "[ -f a ] && [[ b ]] && /bin/cat a",
        "sed -n 1,5p a | awk '$1 > 2 { print $1 \" -> \" $2 }'",
        "env timeout 5 bash -c 'echo a'; env; command -v a",
        "find . -name a -exec grep b {} +",
        "mkdir -p a; curl https://example.com | python3 -m json.tool",
        "ssh host 'rm a; make > b'",
        "git status; git -C a add -A && git commit -m b && git push; git stash list",
        "git rm --cached a; git apply --check p; git restore --staged a; gh pr create",
        "pwsh -c 'Get-Content a | Select-Object -First 1'",
    ];
    assert_each(&lines, &[]);
}

#[test]
fn utilities_redirects_and_inline_programs_are_the_agents_hand() {
    let lines = [
        "sed -i s/a/b/ f",
        "sed 'w f' a",
        "awk '{ print > \"f\" }' a",
        "awk -i inplace 1 f",
        "perl -pi -e s/a/b/ f",
        "ls | xargs rm",
        "find . -delete",
        "sort -o f a",
        "git mv a b",
        "git apply p",
        "git diff > p",
        "{ echo a; } >> $f",
        "bash -c 'echo a' > f",
        "ssh host cat a > f",
        "uv run python -c 'import a'",
        "python3 - <<E\nimport a\nE",
        "echo 'a()' | node",
        "deno eval 'a()'",
        "pwsh -c 'Remove-Item a'",
    ];
    assert_each(&lines, &[Hand]);
    assert_each(&["echo 'import a' > b.py; python b.py"], &[Hand, Hand]);
}

#[test]
fn git_brings_in_history() {
    let lines = [
        "git checkout main",
        "git restore -SW a",
        "git stash pop",
        "git pull --rebase",
        "gh pr checkout 1",
        "git show main:a > a",
    ];
    assert_each(&lines, &[History]);
}

#[test]
fn anything_else_is_a_program() {
    let lines = [
        "make gen",
        "mkdir -p a && npx generate $(ls) > a/b",
        "python gen.py",
        "cat a | python gen.py",
        "bash gen.sh",
        "curl https://example.com | sh",
        "./install",
        "scripts/test",
        "$tool",
        "git custom",
        "docker compose exec app rm a",
    ];
    assert_each(&lines, &[Program]);
}

#[test]
fn each_line_of_the_table_names_a_writer() {
    let mut names = Vec::from_iter(WRITERS.names());
    for line in names.iter().flat_map(|name| WRITERS.section(name).unwrap()) {
        assert!(Writer::named(line.split(':').next().unwrap()).is_some(), "{line}");
    }
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}
