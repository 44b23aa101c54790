//! Large, deep and random input.

use super::{Script, parse, spelled};
use crate::shell::Gap;

#[test]
fn deep_nesting_is_a_gap_and_not_a_stack_overflow() {
    for opener in [
        "$(",
        "( ",
        "{ ",
        "\"$(",
        "${x:-",
        "$((",
        "<(",
        "if ",
        "a=(",
        "f() ",
        "@(",
        "eval ",
        "env ",
        "xargs ",
        "case x in x) ",
        "cat <<E\n$(",
        "ssh h ",
    ] {
        assert!(Script::parse(&opener.repeat(20_000)).gap().is_some(), "{opener}");
    }
    assert!(Script::parse(&"(".repeat(30)).gap().is_some());
}

#[test]
fn a_line_that_multiplies_itself_is_a_gap() {
    let doubling = (1..22).map(|n| format!("f{n}() {{ f{0}; f{0}; }};", n - 1)).collect::<String>();
    for line in [
        format!("x=ab; {}", "x=$x$x; ".repeat(60)),
        format!("echo {}", "{a,b}".repeat(60)),
        format!("{doubling} f21"),
        "a;".repeat(1 << 20),
    ] {
        assert_eq!(Script::parse(&line).gap(), Some(&Gap::TooComplex), "{line:.40}");
    }
}

#[test]
fn a_syntax_error_does_not_hide_a_limit() {
    let line = format!("fi; {}", "eval ".repeat(100));
    assert_eq!(Script::parse(&line).gap(), Some(&Gap::TooDeep));
}

#[test]
fn deep_nesting_in_another_shell_is_a_gap() {
    for (shell, opener) in
        [("pwsh", "{"), ("pwsh", "\"$("), ("pwsh", "$a="), ("fish", "not "), ("cmd", "if a==b ")]
    {
        let script = Script::parse_for(shell, &opener.repeat(20_000));
        assert_eq!(script.gap(), Some(&Gap::TooDeep), "{opener}");
    }
}

#[test]
fn an_overlong_line_is_a_gap() {
    assert_eq!(Script::parse(&"é".repeat(5 << 20)).gap(), Some(&Gap::TooLong));
}

#[test]
fn ordinary_large_input_is_read() {
    let body = "a line of \"text\" with $variable and (more) in it\n".repeat(21_000);
    for delimiter in ["E", "'E'"] {
        let script = parse(&format!("cat <<{delimiter} | tee f\n{body}E"));
        assert_eq!(script.writes()[0].content.as_ref(), Some(&body));
    }
    assert_eq!(parse(&"git add file && echo done\n".repeat(2000)).commands().len(), 4000);
}

#[test]
fn many_optional_settings_do_not_multiply() {
    let settings: String =
        (0..30).map(|n| format!("v{n}=a; if b; then v{n}=c; all=\"$all $v{n}\"; fi;")).collect();
    let uses: String = (0..30).map(|n| format!(" $v{n}")).collect();
    let found = spelled(&format!("{settings} for x in $all; do d{uses}; done"));
    assert!(found.contains(&format!("d{}", " a".repeat(30))));
    assert!(found.contains(&format!("d{}", " c".repeat(30))));
}

#[test]
fn no_input_panics() {
    let tokens: Vec<&str> = "$( ) ( (( )) ${ } { , .. ' \" ` \\ $' $ \n ; ;; & | < > << <<- <<< <( = \
        [ ] [[ ]] # ! é \0 \u{1} ~ / - -- -c -é -m -i -I x x= $x $@ $1 ${x:- E if then fi for in do \
        done case esac f() f echo printf % cat eval sh env xargs find -exec cd git sed s/ tee cp \
        export shift read mv rm python open( curl -O ssh npx @ \\x alias.x= \
        foreach end repeat always (N) <1-2> &! trap local exit set else @' @{ @( % %é% ^ :: .é C: \
        $env: -Path: /s rd iex pwsh cmd /c -e <#"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..30_000 {
        let mut line = String::new();
        for _ in 0..random.usize(1..20) {
            match round % 10 {
                0 => line.push(char::from(random.u8(..))),
                _ => line
                    .extend([tokens[random.usize(..tokens.len())], ["", " "][random.usize(..2)]]),
            }
        }
        let shell = ["bash", "pwsh", "bash", "cmd", "fish", "csh", "nu"][round % 7];
        let script = Script::parse_for(shell, &line);
        for (index, command) in script.commands().iter().enumerate() {
            _ = (script.writer(index), script.success_of(index));
            assert!(!script.runs_only_after(index, index), "{line:?}");
            assert!(command.operands().count() <= command.arguments().count(), "{line:?}");
            assert!(
                command.flag_values(&["-m"]).count() <= command.arguments().count(),
                "{line:?}"
            );
        }
    }
}

#[test]
fn a_command_is_found_under_any_stack_of_wrappers() {
    // `%` takes the line as it is, and `@` takes it as one quoted word.
    let wrappers = [
        "( % )",
        "{ %\n}",
        "a && { %\n} | b",
        "if a; then %\nfi",
        "while a; do %\ndone",
        "case a in a) %\n;; esac",
        "echo \"$( %\n)\"",
        "cat <( %\n)",
        "eval @",
        "bash -lc @",
        "sudo -u a env B=1 timeout 5 sh -c @",
        "ssh host @",
        "echo @ | sh",
        "bash <<< @",
        "xargs sh -c @",
        "find . -exec sh -c @ \\;",
        "docker exec box sh -c @",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..2000 {
        let mut line = "git push -f".to_owned();
        for _ in 0..random.usize(1..5) {
            let wrapper = wrappers[random.usize(..wrappers.len())];
            let quoted = format!("'{}'", line.replace('\'', "'\\''"));
            line = wrapper.replace('%', &line).replace('@', &quoted);
        }
        assert!(spelled(&line).iter().any(|command| command == "git push -f"), "{line}");
    }
}
