//! Traps, whose text runs in the state that the shell has by then.

use super::scope::Scope;
use super::{Analysis, Context};
use crate::shell::command::Command;
use crate::shell::gap::STEP;

/// A trap that has been set and has not run yet.
pub(super) struct Trap {
    text: String,
    signals: Vec<String>,
    context: Context,
    when_set: Scope,
    /// The states before the end of the shell in which it may run.
    earlier: Vec<Scope>,
}

impl Trap {
    fn waits_for_exit(&self) -> bool {
        self.signals.iter().all(|signal| matches!(signal.as_str(), "EXIT" | "0"))
    }
}

impl Analysis {
    pub(super) fn set_trap(&mut self, command: &Command, context: &Context) {
        let mut operands = command.operands().map(str::to_owned);
        let Some(text) = operands.next() else { return };
        let signals: Vec<_> = operands.map(|signal| signal.to_ascii_uppercase()).collect();
        // The trap that this one replaces could have run until now.
        self.budget.spend(self.traps.len() * STEP);
        if let Some(index) = self.traps.iter().position(|trap| trap.signals == signals) {
            let replaced = self.traps.remove(index);
            self.run_trap(replaced);
        }
        let (context, when_set) = (context.clone(), self.scope.clone());
        let mut trap = Trap { text, signals, context, when_set, earlier: Vec::new() };
        if !trap.waits_for_exit() || self.scope.exits_on_error {
            trap.earlier.push(self.scope.clone());
        }
        if trap.text != "-" {
            self.traps.push(trap);
        }
    }

    /// The shell may exit here.
    pub(super) fn note_exit(&mut self) {
        self.note_state(|_| true);
    }

    /// A function returns here, and its locals are about to end.
    pub(super) fn note_return(&mut self) {
        self.note_state(|trap| !trap.waits_for_exit());
    }

    fn note_state(&mut self, may_run: impl Fn(&Trap) -> bool) {
        if self.budget.spend(self.traps.len() * STEP) {
            let traps = self.traps.iter_mut().filter(|trap| may_run(trap));
            traps.for_each(|trap| trap.earlier.push(self.scope.clone()));
        }
    }

    /// The shell ends here.
    pub(super) fn run_traps(&mut self) {
        for trap in std::mem::take(&mut self.traps) {
            self.run_trap(trap);
        }
    }

    fn run_trap(&mut self, trap: Trap) {
        let (before, mut may_exit) = (self.flow.forget_all(), false);
        self.deeper(|analysis| {
            analysis.in_subshell(|inner| {
                // Locals of a function that has returned keep their values, instead of becoming
                // unknown.
                inner.scope.add_missing(&trap.when_set, &mut inner.budget);
                for state in &trap.earlier {
                    inner.scope.merge(state, &mut inner.budget);
                }
                let output = inner.shell_text(&trap.text, &trap.context);
                may_exit = inner.flow.may_have_exited();
                output
            })
        });
        self.flow.now = before;
        if may_exit {
            self.flow.exit_at_any_time();
        }
    }
}
