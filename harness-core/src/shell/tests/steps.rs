//! What a line does to each file.

use super::parse;
use crate::edit::{Edit, Step};

fn assert_steps(cases: &[(&str, &[&str])]) {
    let spell = |Step { path, edit }| match edit {
        Edit::Set(text) => format!("{path} = {text}"),
        Edit::Append(text) => format!("{path} += {text}"),
        Edit::Replace { old, new, is_everywhere: true } => format!("{path}: all {old} -> {new}"),
        Edit::Replace { old, new, .. } => format!("{path}: {old} -> {new}"),
        Edit::Patch(_) => format!("{path}: {}", edit.shown().join("-> ")),
        Edit::Delete => format!("delete {path}"),
        Edit::CopyOf(source) => format!("{path} from {source}"),
        Edit::Hidden => format!("{path}?"),
    };
    for (line, expected) in cases {
        let steps = Vec::from_iter(parse(line).take_steps().into_iter().map(spell));
        assert_eq!(steps, *expected, "{line}");
    }
}

#[test]
fn text_that_the_line_shows_is_set_or_appended() {
    assert_steps(&[
        ("cd a && cat > f <<'E'\n$x\\n\nE", &["a/f = $x\\n\n"]),
        ("x=1; cat <<E | tee -a f g > /dev/null\n$x\nE", &["f += 1\n", "g += 1\n"]),
        ("{ echo a && printf '%s\\n' b c; } > f; echo '*' >> f", &["f = a\nb\nc\n", "f += *\n"]),
        ("> f; touch g; truncate -s 0 h", &["f = ", "g += ", "h = "]),
        ("for x in a b; do echo $x > $x.txt; done", &["a.txt = a\n", "b.txt = b\n"]),
        ("echo a >> f; echo $env:A", &["f += a\n"]),
    ]);
}

#[test]
fn text_that_may_differ_is_hidden() {
    for line in [
        "date > f",
        "echo a 2> f",
        "echo $x > f",
        "echo $HOME > f",
        "echo *.rs > f",
        "echo 'a\\nb' > f",
        "printf '%5s' a > f",
        "cat -n > f <<< a",
        "{ echo a; cat b; } > f",
        "{ echo a >&2; echo b; } > f",
        "{ [ -f a ] && echo b; } > f",
        "if a; then echo b; else echo c; fi > f",
        "while a; do echo b; done | tee f",
        "perl -pi -e s/a/b/ f",
        "curl -o f https://example.com",
        "ln -s a f",
        "cp $a f",
    ] {
        assert_steps(&[(line, &["f?"])]);
    }
}

#[test]
fn a_write_that_is_known_by_its_text_has_a_step_only_beside_others() {
    assert_steps(&[
        ("echo \"a $x\" >> f", &[]),
        ("while a; do echo b >> f; done", &[]),
        ("echo a > f; echo \"b $x\" >> ./f", &["f = a\n", "f?"]),
        ("echo \"a $x\" >> f; cp f g", &["f?", "g from f"]),
    ]);
}

#[test]
fn deletions_copies_and_moves_name_their_files() {
    assert_steps(&[
        ("rm -rf a/ b/*.o; unlink c", &["delete a", "delete b/*.o", "delete c"]),
        ("git -C a rm b; git rm --cached c; shred -n 1 d", &["delete a/b", "delete d"]),
        ("pwsh -c 'Remove-Item a; Move-Item b c'", &["delete a", "c from b", "delete b"]),
        ("Remove-Item a", &["delete a"]),
        ("cd a; git mv b ../c", &["a/../c from a/b", "delete a/b"]),
        ("cp a b c", &["c/a from a", "c/b from b"]),
        ("mkdir -p d && mv a d", &["d/a from a", "delete a"]),
        ("cp *.rs d/; cp -r a d/; cp -r b/. d", &["d from *.rs", "d from a", "d from b/*"]),
        ("mv a $b; mv c .", &["delete a"]),
        ("rm $a ''; ssh host 'rm b; echo c > d'; ./rm e", &[]),
    ]);
    assert_eq!(parse("rm a").writes(), []);
}

#[test]
fn a_patch_that_the_line_shows_has_its_steps() {
    let diff = "<<'E'\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-x\n+y\nE\n";
    let envelope = "*** Begin Patch\n*** Add File: f\n+y\n*** End Patch";
    assert_steps(&[
        (&format!("git apply {diff}"), &["f: x\n-> y\n"]),
        (&format!("cd d; patch -p1 {diff}"), &["d/f: x\n-> y\n"]),
        (&format!("git apply -R {diff}"), &[]),
        (&format!("git apply --check {diff}"), &[]),
        (&format!("patch g {diff}"), &[]),
        (&format!("cd d && apply_patch <<'E'\n{envelope}\nE"), &["d/f = y\n"]),
        (&format!("apply_patch '{envelope}'"), &["f = y\n"]),
    ]);
}

#[test]
fn sed_is_exact_only_for_plain_text() {
    assert_steps(&[
        ("sed -i 's/a\\.b(/c/g; s|d|e/f|' f", &["f: all a.b( -> c", "f: d -> e/f"]),
        ("sed -i '' -e s/a/b/ f g", &["f: a -> b", "g: a -> b"]),
        ("sed -Ei 's/a(b)/new/' f", &[]),
        ("sed -i '3s/old/new/' f", &[]),
        ("sed -i '1i new' f", &[]),
        ("sed -i 's/print(\"a.*\")/print(\"b\")/' f", &["f?"]),
        ("sed -i /a/d f", &["f?"]),
    ]);
}

#[test]
fn an_inline_program_shows_the_paths_that_it_writes() {
    assert_steps(&[
        ("python -c \"open('a', 'w').write(open('b').read())\"", &["a?"]),
        ("python -c \"os.remove('a'); pathlib.Path('b').write_text(c)\"", &["delete a", "b?"]),
        ("cd d; python - <<E\np = Path('a')\np.write_text(p.read_text())\nE", &["d/a?"]),
        ("python - <<E\np='a'\nopen(p,mode='a')\np='b'\nPath(p).unlink()\nE", &["a?", "delete b"]),
        ("node -e \"require('fs').writeFileSync('a', b); fs.rmSync('c')\"", &["a?", "delete c"]),
        ("python - <<E\ns = '''\nopen('a', 'w')\n'''\n# os.remove('b')\nE", &[]),
        ("python - <<E\np = 'a'\nfor p in b: open(p, 'w')\nopen('c' + d, 'w')\nE", &[]),
        ("python -c \"open('a', 'rb'); names.remove('b'); open('$c', 'w')\"", &[]),
        ("python tool.py \"open('a', 'w')\"", &[]),
    ]);
}
