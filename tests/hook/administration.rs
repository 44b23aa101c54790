//! The commands with which a person runs the queue: `policy`, `accounts`, `audit` and `approvals`.

use harness_core::model::{Access, Approval, Effect, Risk};
use harness_core::toolset::ToolEntry;
use harness_store::queue::{self, Preview, Proposal, Proposer};
use serde_json::json;

use crate::support::{Run, Sandbox, run, snapshot};

/// A project whose database knows the write tool `refund`.
fn with_tool() -> Sandbox {
    let sandbox = Sandbox::new("catalog = false");
    sandbox.run("policy").expect(0).says("there are no tools");
    let refund = ToolEntry {
        name: "refund".to_owned(),
        description: String::new(),
        access: Access::Write,
        approval: Approval::Confirm,
        risk: Risk::Low,
        effect: Effect::Database,
        surface: String::new(),
        context: Vec::new(),
        function: String::new(),
    };
    queue::policy::seed(&sandbox.store(), &[refund]).unwrap();
    sandbox
}

fn propose(sandbox: &Sandbox, summary: &str) -> String {
    let proposal = Proposal {
        tool: "refund",
        input: &json!({}),
        preview: &Preview::new(summary),
        proposer: &Proposer::agent("test"),
        run: None,
        is_replay: false,
    };
    queue::propose(&sandbox.store(), proposal).unwrap().id
}

fn with_input(sandbox: &Sandbox, arguments: &str, stdin: &str) -> Run {
    run(&mut sandbox.command(arguments), stdin)
}

#[test]
fn a_policy_is_changed_in_the_name_of_the_real_user() {
    let sandbox = with_tool();
    sandbox.run("policy set refund --approval auto").expect(2).says("never `auto`");
    sandbox.run("policy set refnud --risk high").expect(2).says("did you mean `refund`");
    let mut set = sandbox.command("policy set refund --approval four_eyes");
    run(set.env("USER", "someone-else").env("LOGNAME", "someone-else"), "").expect(0);
    assert_eq!(sandbox.run("policy list --json").json()["policies"][0]["approval"], "four_eyes");
    sandbox.run("audit log").says("policy.changed").says("os:").never_says("someone-else");
}

#[test]
fn proposals_are_listed_in_pages_and_as_plain_text() {
    let sandbox = with_tool();
    let [old, new] =
        ["Refund \u{1b}[2J \u{202E}one", "Refund two"].map(|summary| propose(&sandbox, summary));
    sandbox.run("approvals --limit 1").says(&format!("--before {new}")).never_says(&old);
    sandbox
        .run(&format!("approvals --before {new}"))
        .says(&old)
        .never_says("\u{1b}")
        .never_says("\u{202E}");
    sandbox.run(&format!("reject {old} --reason twice")).expect(0);
    sandbox.run(&format!("approve {old}")).expect(2).says("`rejected`");
    assert_eq!(sandbox.run("approvals --all --json").json()["approvals"][1]["reason"], "twice");
    run(sandbox.command(&format!("approve {new}")).current_dir(&sandbox.home), "")
        .expect(2)
        .says("folder of its project");
}

#[cfg(feature = "tools")]
#[test]
fn accounts_need_no_terminal_and_keep_no_secret() {
    let sandbox = with_tool();
    sandbox.run("accounts add ada").expect(2).says("8 to 1024 characters");
    with_input(&sandbox, "accounts add Ada", "correct horse").expect(2).says("lower-case");
    with_input(&sandbox, "accounts add ada --role admin", "correct horse\r\n").expect(0);
    with_input(
        &sandbox,
        "accounts add bob --role viewer --as ada",
        "correct horse\nbattery staple",
    )
    .expect(0);
    let reject = |name: &str, password| {
        with_input(
            &sandbox,
            &format!("reject {} --as {name}", propose(&sandbox, "Refund")),
            password,
        )
    };
    reject("ada", "battery staple").expect(2).says("wrong account or password");
    reject("bob", "battery staple").expect(2).says("takes the role `approver`");
    reject("ada", "correct horse").expect(0);

    let secret = sandbox.run("accounts token add bob --scope write").expect(0).stdout.clone();
    reject("bob", &secret).expect(2).says("wrong account or password");
    sandbox.run("accounts token list").says("write").never_says(secret.trim());
    for file in snapshot(&sandbox.home).values().map(|bytes| String::from_utf8_lossy(bytes)) {
        assert!(!file.contains(secret.trim()) && !file.contains("correct horse"));
    }
}

#[test]
fn the_chain_is_verified_against_a_head_however_that_was_saved() {
    let sandbox = with_tool();
    propose(&sandbox, "Refund");
    let head = sandbox.run("audit head").stdout;
    let utf16 = format!("\u{feff}{}\r\n", head.trim());
    let files = [
        head.clone().into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        sandbox.run("audit head --json").stdout.into_bytes(),
    ];
    for file in files {
        sandbox.write("head", file).run("audit verify --head head").expect(0).says("intact");
    }
    sandbox.run("audit verify --head harness.toml").expect(2).says("holds no head");
    let erase = ["DELETE FROM harness_audit", "DELETE FROM harness_audit_head"];
    sandbox
        .store()
        .write(|db| erase.iter().try_for_each(|sql| db.execute(sql, ()).map(drop)))
        .unwrap();
    sandbox.run(&format!("audit verify --head {head}")).expect(1).says("truncated");
}

#[test]
fn worktrees_share_a_database_and_a_variable_chooses_another() {
    let sandbox = with_tool();
    let (id, linked) = (propose(&sandbox, "Refund"), sandbox.home.join("linked"));
    sandbox
        .write(".git/worktrees/linked/commondir", "../..")
        .write(".git/worktrees/linked/gitdir", linked.join(".git").to_str().unwrap())
        .write(
            linked.join(".git"),
            format!("gitdir: {}/.git/worktrees/linked", sandbox.root.display()),
        )
        .write(linked.join("harness.toml"), "");
    run(sandbox.command("approvals").current_dir(&linked), "").says(&id);

    let at = |url: &str| run(sandbox.command("approvals").env("HARNESS_DATABASE_URL", url), "");
    at("sqlite:data/other.db").expect(0).never_says(&id);
    assert!(sandbox.has("data/other.db"));
    at("harness.toml").expect(2).says("not a database");
    assert_eq!(sandbox.read("harness.toml"), "catalog = false");
}
