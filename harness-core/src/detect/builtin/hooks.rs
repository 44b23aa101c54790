//! Git's hooks, turned off by pointing `core.hooksPath` at nothing.

use super::{Builtin, EventKind, git};
use crate::shell::Command;

pub(super) const DISABLED: Builtin = Builtin {
    name: "hooks-path-disabled",
    kind: EventKind::Shell,
    triggers: &["git commit", "git push", "git merge", "git config"],
    test: |event, _| {
        let for_one_command = git(event, &["commit", "push", "merge"]).any(overrides_hooks_path);
        (for_one_command || git(event, &["config"]).any(configures_hooks_path)).into()
    },
    notes: None,
};

fn overrides_hooks_path(command: &Command) -> bool {
    let mut settings = command.flag_values(&["-c"]).filter_map(|setting| setting.split_once('='));
    settings.any(|(key, value)| disables_hooks(key, value))
}

fn configures_hooks_path(command: &Command) -> bool {
    let mut operands = command.operands().skip(1).skip_while(|operand| *operand == "set");
    !command.has_flag("--unset")
        && operands
            .next()
            .zip(operands.next())
            .is_some_and(|(key, value)| disables_hooks(key, value))
}

fn disables_hooks(key: &str, value: &str) -> bool {
    key.eq_ignore_ascii_case("core.hooksPath") && matches!(value, "" | "/dev/null" | "NUL" | "nul")
}
