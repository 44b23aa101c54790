//! Turns a simple command into a [`Command`], and follows what it does.

use std::sync::Arc;

use super::{Analysis, Context};
use crate::shell::command::{Command, Details, Environment, Relation, base_name, family};
use crate::shell::gap::{COMMAND, STEP};
use crate::shell::location;
use crate::shell::options::Reading;
use crate::shell::syntax::{Assignment, Part, Word};
use crate::shell::value::{Stream, Value};

/// Where and with which variables a command starts.
#[derive(Clone)]
pub(super) struct Launch {
    pub(super) directory: Arc<str>,
    pub(super) environment: Environment,
}

impl Analysis {
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        context: &Context,
    ) -> Stream {
        let words = self.command_words(words, context);
        if words.is_empty() {
            assignments.iter().for_each(|assignment| self.assign(assignment, context));
            return Stream::default();
        }
        let mut environment = self.scope.exported.clone();
        for Assignment { name, value, .. } in assignments {
            let value = self.value(value, context);
            self.put_in(&mut environment, name, value);
        }
        let directory = self.scope.directory(&mut self.choices);
        self.invoke(words, Launch { directory, environment }, context)
    }

    /// After `export` and its like, `name=$value` is not split.
    fn command_words(&mut self, words: &[Word], context: &Context) -> Vec<Value> {
        match words.first().map(Vec::as_slice) {
            Some([Part::Bare(name)]) if super::builtins::declares(name) => {
                words.iter().map(|word| self.value(word, context)).collect()
            }
            _ => self.fields(words, context),
        }
    }

    fn assign(&mut self, assignment: &Assignment, context: &Context) {
        let Assignment { name, appends, value } = assignment;
        let earlier = appends.then(|| self.scope.get(name, &mut self.choices));
        let mut elements = match earlier {
            Some(Some(earlier)) => earlier.to_vec(),
            Some(None) => vec![Value::unknown(&format!("${name}"))],
            None => Vec::new(),
        };
        self.budget.spend(elements.iter().map(|element| element.size() + 32).sum());
        if let Some(Part::Array(words)) = value.last() {
            elements.append(&mut self.fields(words, context));
        } else {
            let value = self.value(value, context);
            match elements.first_mut() {
                Some(first) => first.push(&value),
                None => elements.push(value),
            }
        }
        if let Some(first) = elements.first()
            && self.scope.exported.iter().any(|(exported, _)| exported == name)
        {
            self.export(name, first.clone());
        }
        self.set_variable(name, [elements]);
    }

    /// Lists the command that `words` spell, then whatever it runs, and returns its output.
    pub(super) fn invoke(
        &mut self,
        words: Vec<Value>,
        launch: Launch,
        context: &Context,
    ) -> Stream {
        let input_size = context.input.as_ref().map_or(0, |input| input.value.size());
        let size: usize = words.iter().map(|word| word.size() + STEP / 4).sum();
        if !self.budget.spend(size + input_size + launch.directory.len() * words.len() + COMMAND) {
            return Stream::default();
        }
        let Some(mut command) = command(words, launch, context) else { return Stream::default() };
        command.details.code = self.code(&command);
        let nested = self.nested_in(&mut command);
        self.builtin(&command);
        self.record_writes(&command);
        let mut output = if nested.is_empty() { self.output(&command) } else { Stream::default() };

        let function = self.functions.get(&command.details.name.text).copied();
        let call = function.map(|definition| (definition, command.details.arguments.clone()));
        let launch = Launch {
            directory: command.directory.clone(),
            environment: command.environment.clone(),
        };
        let inner_context = Context {
            is_in_bulk: context.is_in_bulk || command.reading.has("bulk") || is_search(&command),
            is_remote: context.is_remote || command.reading.has("remote"),
            ..context.clone()
        };
        self.script.commands.push(command);

        for inner in nested {
            output.append(self.deeper(|analysis| analysis.run(inner, &launch, &inner_context)));
        }
        if let Some((definition, arguments)) = call {
            let outer = self.scope.get("@", &mut self.choices);
            self.scope.set("@", [Some(arguments.into())], &mut self.budget);
            output = self.call(definition, context);
            self.scope.set("@", [outer], &mut self.budget);
        }
        output
    }

    /// Gives `name` each of `possibilities` in turn.
    pub(super) fn set_variable(
        &mut self,
        name: &str,
        possibilities: impl IntoIterator<Item = Vec<Value>>,
    ) {
        self.script.variables.push(name.to_owned());
        let possibilities = possibilities.into_iter().map(|elements| Some(elements.into()));
        self.scope.set(name, possibilities, &mut self.budget);
    }

    pub(super) fn export(&mut self, name: &str, value: Value) {
        let mut exported = std::mem::take(&mut self.scope.exported);
        self.put_in(&mut exported, name, value);
        self.scope.exported = exported;
    }

    pub(super) fn put_in(&mut self, environment: &mut Environment, name: &str, value: Value) {
        let size = environment.iter().map(|(name, value)| name.len() + value.size() + 32).sum();
        if self.budget.spend(size) {
            self.script.variables.push(name.to_owned());
            let environment = Arc::make_mut(environment);
            environment.retain(|(earlier, _)| earlier != name);
            environment.push((name.to_owned(), value));
        }
    }
}

fn command(mut words: Vec<Value>, launch: Launch, context: &Context) -> Option<Command> {
    let name = (!words.is_empty()).then(|| words.remove(0))?;
    let reading = Reading::new(family(base_name(&name.text)), &words);
    let details = Details {
        name,
        arguments: words,
        input: context.input.clone(),
        code: None,
        relation: Relation::Alone,
        is_in_bulk: context.is_in_bulk,
        is_remote: context.is_remote,
    };
    let Launch { mut directory, environment } = launch;
    for &(index, offset) in &reading.directories {
        directory = location::join(&directory, details.arguments[index].tail(offset).path()).into();
    }
    Some(Command {
        details,
        reading,
        directory,
        environment,
        is_output_captured: context.is_captured,
    })
}

pub(super) fn is_search(command: &Command) -> bool {
    matches!(command.program(), "find" | "fd" | "fdfind" | "locate")
}
