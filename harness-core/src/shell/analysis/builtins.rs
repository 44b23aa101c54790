//! The builtins that change the shell's own directory or variables.

use std::rc::Rc;

use super::{Analysis, Context};
use crate::shell::command::Command;
use crate::shell::location::UNKNOWN;
use crate::shell::syntax::name_length;
use crate::shell::value::Value;

/// How many `pushd` directories are remembered.
const MAX_SAVED_DIRECTORIES: usize = 16;

pub(super) fn declares(program: &str) -> bool {
    matches!(program, "export" | "declare" | "typeset" | "local" | "readonly")
}

/// The name and value of a `name=value` argument.
pub(super) fn split_assignment(argument: &Value) -> Option<(&str, Value)> {
    let (name, rest) = argument.text.split_at(name_length(&argument.text));
    (!name.is_empty() && rest.starts_with('=')).then(|| (name, argument.tail(name.len() + 1)))
}

impl Analysis {
    pub(super) fn builtin(&mut self, command: &Command, context: &Context) {
        match command.details.name.text.as_str() {
            "cd" | "pushd" | "popd" => self.change_directory(command),
            program if declares(program) => self.declare(command),
            "read" | "mapfile" | "readarray" | "getopts" => self.read(command),
            "printf" => {
                for name in command.flag_values(&["-v"]) {
                    let value = self.printf(command).value;
                    self.set_variable(name, [vec![value]]);
                }
            }
            "unset" if !command.has_flag("-f") => self.unset(command),
            "trap" => self.set_trap(command, context),
            "exit" => self.note_exit(),
            "set" if command.has_flag("-e") || command.operands().any(|it| it == "errexit") => {
                self.scope.exits_on_error = true;
            }
            "set" if command.arguments().next() == Some("--") => {
                let parameters = command.operand_values().cloned().collect();
                self.scope.set("@", [Some(parameters)], &mut self.budget);
            }
            "shift" => {
                let count = command.operands().next().map_or(Some(1), |count| count.parse().ok());
                let parameters = self.scope.get("@", &mut self.choices);
                let rest = parameters.as_ref().and_then(|all| all.get(count?..));
                self.budget.spend(rest.into_iter().flatten().map(|value| value.size() + 32).sum());
                self.scope.set("@", [rest.map(Rc::from)], &mut self.budget);
            }
            _ => {}
        }
    }

    fn change_directory(&mut self, command: &Command) {
        let scope = &mut self.scope;
        let target = match (command.program(), command.operand_values().next()) {
            ("popd", _) => scope.saved_directories.first().cloned(),
            (_, Some(path)) if path.text == "-" => scope.previous_directory.clone(),
            (_, Some(path)) => Some(command.join(path).into()),
            ("cd", None) => Some("~".into()),
            (_, None) => None,
        };
        let saved = scope.saved_directories.iter();
        scope.saved_directories = match command.program() {
            "popd" => saved.skip(1).cloned().collect(),
            "pushd" => [&command.directory]
                .into_iter()
                .chain(saved)
                .take(MAX_SAVED_DIRECTORIES)
                .cloned()
                .collect(),
            _ => saved.cloned().collect(),
        };
        scope.previous_directory = Some(command.directory.clone());
        scope.directories = Rc::new([target.unwrap_or_else(|| UNKNOWN.into())]);
    }

    fn declare(&mut self, command: &Command) {
        let exports = command.program() == "export" || command.has_flag("-x");
        let is_array = command.has_flag("-a");
        let is_local = self.scope.depth > 0
            && !matches!(command.program(), "export" | "readonly")
            && !command.has_any_flag(&["-g", "-p", "-f", "-F"]);
        for operand in command.operand_values() {
            let name = &operand.text[..name_length(&operand.text)];
            if is_local {
                self.scope.make_local(name, &mut self.budget);
            }
            let (name, value) = match split_assignment(operand) {
                // It refers to another variable, or it is appended to.
                _ if command.has_flag("-n") || operand.text[name.len()..].starts_with('+') => {
                    self.set_variable(name, [vec![Value::unknown(&format!("${name}"))]]);
                    (name, None)
                }
                None if is_local => {
                    self.set_variable(name, [vec![Value::default()]]);
                    (name, None)
                }
                Some((name, value)) => {
                    let elements = if is_array && value.resolved.is_none() {
                        value.text.split(' ').map(Value::literal).collect()
                    } else {
                        vec![value.clone()]
                    };
                    self.set_variable(name, [elements]);
                    (name, Some(value))
                }
                None => {
                    let elements = self.scope.get(&operand.text, &mut self.choices);
                    (operand.text.as_str(), elements.and_then(|all| all.first().cloned()))
                }
            };
            if let Some(value) = value.filter(|_| exports) {
                self.export(name, value);
            }
        }
    }

    fn unset(&mut self, command: &Command) {
        for name in command.operands() {
            self.set_variable(name, [vec![Value::default()]]);
            self.unexport(name);
        }
    }

    /// What is read is unknown, but comes from wherever the input does.
    fn read(&mut self, command: &Command) {
        let input =
            if command.has_flag("-u") { self.opened() } else { command.details.input.clone() };
        let origin = input.map(|input| input.value.origin);
        // Of several names, one often takes only the name of a setting.
        let whole = command.details.input.as_ref().filter(|_| command.operands().count() == 1);
        let sources = whole.map_or(0, |input| input.value.sources);
        for name in command.operands().chain(command.flag_values(&["-a"])) {
            let unknown = Value { sources, ..Value::unknown(&format!("${name}")) };
            self.set_variable(
                name,
                [vec![Value { origin: origin.unwrap_or_default(), ..unknown }]],
            );
        }
    }
}
