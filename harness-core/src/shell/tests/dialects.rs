//! The text of shells other than bash.

use super::{Script, parse, spell, spelled};

fn assert_pushes(script: &Script, line: &str) {
    assert_eq!(script.gap(), None, "{line}");
    let found: Vec<_> = script.commands().iter().map(spell).collect();
    assert!(found.iter().any(|command| command == "git push -f"), "{line}: {found:?}");
}

#[test]
fn the_common_forms_of_zsh_are_read() {
    for line in [
        "ls *.png(N) **/*(.om[1]) (a|b).txt $d(/) log<1-9>; git push -f",
        "for line in ${(f)\"$(git push -f)\"}; do :; done",
        "f=-f; git push ${=f}",
        "diff =(git push -f) x",
        "for f (-v -f) git push $f",
        "for f in -v -f; git push $f",
        "for k v in a b; { git push -f }",
        "foreach f (-v -f)\ngit push $f\nend",
        "repeat 3 git push -f",
        "repeat 3; do git push -f; done",
        "if [[ -n $a ]] { b } elif (( c )) { d } else { git push -f }",
        "if [[ -n $a ]] git push -f",
        "while (( i++ < 3 )) { git push -f }",
        "a &! git push -f &|",
        "a >! f >>| g; git push -f",
        "{ a } always { git push -f }",
        "() { git push $1 } -f",
        "function { git push -f }",
        "f() git push -f",
        "case a in a) b ;| *) git push -f ;; esac",
        "nocorrect noglob =git push -f",
        "words=(push -f); git $words",
    ] {
        assert_pushes(&Script::parse(line), line);
    }
    assert_eq!(spelled("rm -r *(D) a/*.o(N)"), ["rm -r * a/*.o"]);
    assert_eq!(parse("a >! f").writes()[0].path.as_deref(), Some("f"));
}

#[test]
fn the_plain_commands_of_other_shells_are_found() {
    for (shell, text) in [
        ("fish", "for f in -v -f; git push $f; end"),
        ("fish", "if not test -d a; b; else if c; d; else; git push -f; end"),
        ("fish", "set -l out (git push -f | string trim)"),
        ("fish", "set words push -f; a; and git $words"),
        ("fish", "switch $a; case 'b\\'c'; begin; git push -f; end > log; end"),
        ("fish", "function f; git push -f; end"),
        ("csh", "foreach f (-v -f)\ngit push $f\nend"),
        ("csh", "set f = -f; if ( -d a ) git push $f"),
        ("tcsh", "if ( $a == 1 ) then\nb\nelse if ( $c ) then\necho `git push -f`\nendif"),
        ("nu", "ls | where size > 1kb | each { |it| ^git push -f }"),
        ("nu", "let out = (git push -f); if $out == 1 { print $\"a (b)\" }"),
        ("cmd", "cd /d C:\\app & GIT push -f 2>nul"),
        ("cmd", "if not exist \"a b\" (echo it's new) else (git push -f)"),
        ("cmd", "set F=-f&& call git.exe push %F%"),
        ("cmd", "@for %%f in (-v -f) do g^it push %%f"),
        ("pwsh", "if ($a -gt 1) { b } elseif (-not (c)) { d } else { git push -f }"),
        ("pwsh", "try { a } catch [IO.IOException] { git push -f } finally { b }"),
        ("pwsh", "$out = git push -f 2>&1"),
        ("pwsh", "[string]$Flag='-' + 'f'; git push $flag"),
        ("pwsh", "foreach ($f in @('-v', '-f')) { git push $f }"),
        ("pwsh", "1..3 | % { git `\r\n push -f }\r\n"),
        ("pwsh", "& 'C:\\Program Files\\Git\\cmd\\Git.exe' push -f"),
        ("pwsh", "Write-Host \"it`\"s $(git push -f)\" 'it''s'"),
        ("pwsh", "$t = @{ a = 1; b = git push -f }"),
        ("pwsh", "function f($a) { return git push -f }"),
        ("pwsh", "$m = @'\nit's\n'@\ngit push -f"),
        ("pwsh", "'git push -f' | iex"),
        ("pwsh", "Start-Process git -Arg 'push', '-f' -Wait"),
        ("pwsh", "bash -c 'x=-f; git push $x'"),
    ] {
        assert_pushes(&Script::parse_for(shell, text), text);
    }
}

#[test]
fn another_shell_is_followed_however_it_is_started() {
    for line in [
        "fish --command 'echo (git push -f)'",
        "nu -c 'do { git push -f }'",
        "pwsh -NoProfile -ExecutionPolicy Bypass -Com 'if ($a) { git push -f }'",
        "PowerShell.exe git push -f",
        "pwsh -enc ZwBpAHQAIABwAHUAcwBoACAALQBmAA==",
        "echo 'if ($a) { git push -f }' | pwsh -Command -",
        "echo '$a = git push -f' > a.ps1; pwsh -File a.ps1",
        "cmd.exe /d /s /C 'a & git push -f'",
        "cmd //c git push -f",
        "wsl -d Ubuntu -- git push -f",
        "wsl.exe -e sh -c 'git push -f'",
        "C:\\Git\\cmd\\git.exe push -f",
        "/usr/lib/git-core/git-push -f",
        "Git push -f",
        "if (Test-Path a) { $out = git push -f }",
    ] {
        assert_pushes(&Script::parse(line), line);
    }
}

#[test]
fn the_data_of_powershell_is_not_a_command() {
    for text in ["'git push'", "echo 'a; git push'", "<# a\ngit push #>", "$a = @\"\ngit push\n\"@"]
    {
        let script = Script::parse_for("pwsh", text);
        assert_eq!(script.gap(), None, "{text}");
        assert!(script.commands().iter().all(|command| command.program() != "git"), "{text}");
    }
}

#[test]
fn a_cmdlet_is_listed_with_its_posix_equivalent() {
    for (text, expected) in [
        ("ri a, b -r -fo -ea 0", &["Remove-Item a b -Recurse -Force -ea 0", "rm -r -f a b"][..]),
        ("RD /S/Q a", &["Remove-Item /S/Q a", "rm -r -f a"]),
        ("Remove-Item a -WhatIf", &["Remove-Item a -WhatIf"]),
        ("copy -Dest b -Lit a", &["Copy-Item -Destination b -LiteralPath a", "cp a b"]),
        ("irm u -Method:Put", &["Invoke-RestMethod u -Method:Put", "curl u -X Put"]),
    ] {
        let script = Script::parse_for("pwsh", text);
        assert_eq!(script.commands().iter().map(spell).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_write_in_powershell_has_its_path_and_text() {
    for (text, path, content) in [
        ("Set-Content src\\a.txt 'b c' -Encoding utf8", "src/a.txt", "b c\n"),
        ("cd src; 'b' | Out-File a.txt", "src/a.txt", "b\n"),
        ("echo b > \"$env:USERPROFILE\\a\" 2>$null", "~/a", "b\n"),
        ("[System.IO.File]::WriteAllText('C:\\d\\a', 'b')", "/d/a", "b\n"),
    ] {
        let script = Script::parse_for("PowerShell", text);
        let writes = script.writes().iter().map(|it| (it.path.as_deref(), it.content.as_deref()));
        assert_eq!(writes.collect::<Vec<_>>(), [(Some(path), Some(content))], "{text}");
    }
}

#[test]
fn text_with_a_mistake_has_a_guess_at_its_commands() {
    for line in [
        "echo 'a; git push -f",
        "x=\"git push -f",
        "fi a git 'push' -f )",
        "ls *(e:'git push -f':)",
    ] {
        let script = Script::parse(line);
        let guess = Script::parse(script.guess());
        let pushes = |command: &super::Command| spell(command).starts_with("git push -f");
        assert!(script.gap().is_some() && guess.gap().is_none(), "{line}");
        assert!(guess.commands().iter().any(pushes), "{line}");
    }
}

#[test]
fn the_missing_end_of_a_here_string_is_named_on_one_line() {
    let gap = Script::parse("pwsh -c \"echo @'\na\"").gap().map(ToString::to_string);
    assert_eq!(gap.as_deref(), Some(r"a `\n'@` is missing"));
}
