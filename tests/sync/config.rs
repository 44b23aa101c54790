//! `harness config`.

use crate::support::Sandbox;

const FILE: &str = ".config/harness/harness.toml";

#[test]
fn set_keeps_comments_order_line_ends_the_mode_and_a_link() {
    let sandbox = Sandbox::empty();
    let written =
        "# mine\r\n[stances]\r\nautonomy = \"ask\" # careful\r\n\r\n[caps]\r\nlines = 300\r\n";
    let before = sandbox.put(FILE, written).chmod(FILE, 0o600).stow(FILE).tree();
    sandbox.run("config set stances.autonomy execute").expect(0);
    assert_eq!(sandbox.get(FILE), written.replace("ask", "execute"));
    sandbox.run("config set stances.autonomy ask").expect(0);
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_value_takes_the_type_of_its_key() {
    let sandbox = Sandbox::empty();
    assert_eq!(sandbox.run("config get stances.autonomy").expect(0).stdout, "execute\n");
    assert_eq!(sandbox.run("config get caps.lines").expect(0).stdout, "200\n");
    sandbox.run("config get identity.name").expect(1).says("is not set");
    for (key, value, shown) in [
        ("identity.name", "1984", "1984"),
        ("identity.role", "a\"b#c", "a\"b#c"),
        ("catalog", "false", "false"),
        ("caps.lines", "300", "300"),
        ("runtimes", "codex,claude-code", r#"["codex","claude-code"]"#),
        ("runtimes", r#"["codex"]"#, r#"["codex"]"#),
    ] {
        sandbox.run(&format!("config set {key} {value}")).expect(0);
        assert_eq!(sandbox.run(&format!("config get {key}")).expect(0).stdout.trim(), shown);
    }
    assert_eq!(sandbox.run("config get").json()["identity"]["name"], "1984");
}

#[test]
fn a_value_that_is_not_valid_changes_nothing() {
    let sandbox = Sandbox::empty();
    let before = sandbox.put(FILE, "catalog = true\n").tree();
    for (setting, help) in [
        ("stances.autonomy exceute", "execute"),
        ("stances.autonmy ask", "autonomy"),
        ("identity.nmae x", "name"),
        ("catalog perhaps", "true"),
        ("catalog.deep 1", "true"),
        ("runtimes codx", "codex"),
        ("gate.command x", "a project's"),
    ] {
        sandbox.run(&format!("config set {setting}")).expect(2).says(help);
    }
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_file_with_two_mistakes_can_be_mended_one_at_a_time() {
    let sandbox = Sandbox::empty();
    sandbox.put(FILE, "[stances]\nautonomy = \"x\"\ncost = \"y\"\n");
    sandbox.run("config set stances.autonomy ask").expect(0);
    sandbox.run("config set stances.cost frugal").expect(0);
    sandbox.sync();
}

#[test]
fn a_file_that_does_not_parse_is_named_with_its_line() {
    let sandbox = Sandbox::empty();
    sandbox.put(FILE, "catalog = true\n[a").run("config set catalog false").says("harness.toml:2");
}
