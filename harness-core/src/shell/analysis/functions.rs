//! Calls of functions, and the variables that end with them.

use super::{Analysis, Context};
use crate::shell::command::Environment;
use crate::shell::value::{Stream, Value};

impl Analysis {
    /// Calls a function with its positional parameters, and the variables in front of its name.
    pub(super) fn call_with(
        &mut self,
        definition: usize,
        arguments: Vec<Value>,
        environment: &Environment,
        context: &Context,
    ) -> Stream {
        self.with_variables(environment, |analysis| {
            analysis.scope.make_local("@", &mut analysis.budget);
            analysis.scope.set("@", [Some(arguments.into())], &mut analysis.budget);
            analysis.call(definition, context)
        })
    }

    /// Walks a function or an `eval` whose command has `environment`, and ends what is local to it.
    pub(super) fn with_variables(
        &mut self,
        environment: &Environment,
        walk: impl FnOnce(&mut Self) -> Stream,
    ) -> Stream {
        let exported = self.scope.exported.clone();
        self.scope.depth += 1;
        for (name, value) in environment.iter().filter(|entry| !exported.contains(entry)) {
            self.scope.make_local(name, &mut self.budget);
            self.set_variable(name, [vec![value.clone()]]);
        }
        self.scope.exported = environment.clone();
        let output = walk(self);
        self.note_return();
        for name in self.scope.end_locals(&mut self.budget) {
            match exported.iter().find(|(outer, _)| *outer == name) {
                Some((_, value)) => self.export(&name, value.clone()),
                None => self.unexport(&name),
            }
        }
        output
    }

    fn call(&mut self, definition: usize, context: &Context) -> Stream {
        if self.calls.contains(&definition) {
            return Stream::default();
        }
        self.definitions[definition].1 = true;
        let body = self.definitions[definition].0.clone();
        self.calls.push(definition);
        let outer = self.flow.enter_function();
        let output = self.stage(&body, context);
        self.flow.leave_function(outer);
        self.calls.pop();
        output
    }

    /// The shell may outlive the line, so a function that it only defines could still run.
    pub(super) fn uncalled_functions(&mut self) {
        let mut definition = 0;
        while let Some((_, is_walked)) = self.definitions.get(definition) {
            if !is_walked {
                self.flow.forget_all();
                self.in_subshell(|analysis| analysis.call(definition, &Context::default()));
            }
            definition += 1;
        }
    }
}
