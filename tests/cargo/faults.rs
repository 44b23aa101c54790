//! A detector that misbehaves denies the call, and leaves the way to its repair open.

use std::thread;

use serde_json::json;

use crate::bench::Bench;
use crate::support::{Run, run, shell_call};

/// Misbehaves on every call, in the way that the variable `FAULT` names.
const FAULTY: &str = r#"
/// Never write the word.
#[harness::rule(enforce = "deny")]
fn faulty(event: &harness::Event) -> bool {
    match std::env::var("FAULT").unwrap().as_str() {
        "panic" => panic!("a private detail"),
        "abort" => std::process::abort(),
        "exit" => std::process::exit(0),
        "hang" => loop { std::thread::park() },
        "hang-while-printing" => {
            let _held = std::io::stdout().lock();
            loop { std::thread::park() }
        }
        "slow" => std::thread::sleep(std::time::Duration::from_secs(6)),
        _ => print!("{{}} and no line end"),
    }
    event.written_text().any(|text| text == "word")
}
"#;

#[test]
fn a_faulty_detector_denies_the_call_but_not_the_build_or_a_repair() {
    let bench = Bench::consumer("faulty", FAULTY);
    let sandbox = &**bench.build().trust();
    let hook = |fault: &str, call| -> Run {
        let mut hook = sandbox.command("hook claude-code PreToolUse");
        run(hook.env("FAULT", fault), sandbox.payload("PreToolUse", call).to_string())
    };
    let write = |path: &str, content: &str| {
        let input = json!({ "file_path": sandbox.root.join(path), "content": content });
        json!({ "tool_name": "Write", "tool_input": input })
    };

    hook("print", write("a.rs", "fine")).decides("none").never_says("line end");
    hook("print", write("a.rs", "word")).decides("deny").says("the rule `faulty`");

    let faults = [
        ("panic", "`faulty:rules/faulty` panicked at src/lib.rs:6"),
        ("abort", "ended without an answer"),
        ("exit", "ended without an answer"),
        ("hang", "within"),
        ("hang-while-printing", "within"),
    ];
    // Side by side, as each call to a detector that hangs waits out the deadline.
    thread::scope(|scope| {
        // A stop is given minutes, as it may run the project's gate.
        scope.spawn(|| {
            let stop = json!({ "stop_hook_active": false, "last_assistant_message": "Done." });
            let mut hook = sandbox.command("hook claude-code Stop");
            run(hook.env("FAULT", "slow"), sandbox.payload("Stop", stop).to_string())
                .decides("none");
        });
        for (fault, cause) in faults {
            scope.spawn(move || {
                let reply = hook(fault, write("a.rs", "fine"));
                reply.decides("deny").says(cause).says("`cargo build`").never_says("private");
            });
            scope.spawn(move || {
                hook(fault, shell_call("cargo build")).decides("none");
            });
            scope.spawn(move || {
                hook(fault, write("src/lib.rs", "")).decides("ask");
            });
        }
    });
}
