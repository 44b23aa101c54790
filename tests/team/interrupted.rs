//! `generate` is killed at each of its writes in turn, and the sources then change.

use crate::support::{Sandbox, run, snapshot};
use crate::sync::faults::faulty;

/// Each version rewords a rule and a server, and has a scoped rule of its own.
fn write_version(project: &Sandbox, version: usize) -> &Sandbox {
    let _ = std::fs::remove_dir_all(project.root.join("primitives"));
    let rule = format!("text = 'Version {version}.'\nopt_out = 'taste'\n");
    project
        .write(format!("primitives/rules/of-{version}.toml"), format!("{rule}paths = ['*.rs']"))
        .write("primitives/rules/a.toml", rule)
        .write("primitives/mcp/wiki.toml", format!("command = 'wiki-{version}'"))
}

#[test]
fn what_a_killed_run_wrote_is_no_hand_edit() {
    const CONFIG: &str = "catalog = false\nruntimes = ['claude-code']";
    let expected = snapshot(&write_version(&Sandbox::new(CONFIG), 3).generate().root);
    for was_generated in [false, true] {
        // The first two writes record what the run will write.
        for at in 3.. {
            let project = Sandbox::new(CONFIG);
            if was_generated {
                write_version(&project, 0).generate();
            }
            let is_killed = |version, at| {
                let mut generate = faulty(write_version(&project, version), "generate", "kill", at);
                run(&mut generate, "").stderr.contains("fault")
            };
            if !is_killed(1, at) {
                assert!(at > 8, "the run has only {at} writes");
                break;
            }
            project.run("generate --check").expect(1).never_says("by hand");
            is_killed(2, 5);
            assert!(snapshot(&write_version(&project, 3).generate().root) == expected, "at {at}");
        }
    }
}
