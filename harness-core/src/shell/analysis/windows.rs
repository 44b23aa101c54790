//! The commands of Windows shells, and the text that `pwsh` and `cmd` are given to run.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::flow::doubt_inside;
use super::invoke::Launch;
use super::{Analysis, Context};
use crate::shell::cmdlet::Cmdlet;
use crate::shell::command::{Command, Relation};
use crate::shell::options::ParsedArguments;
use crate::shell::value::{Origin, Stream, Value};

/// The options of `pwsh` and `powershell` that take a value, other than those that give it code.
const VALUED_OPTIONS: &str = "executionpolicy ep workingdirectory wd windowstyle outputformat of \
    inputformat if configurationname settingsfile version psconsolefile";

impl Analysis {
    /// Lists a command of a Windows shell, then its POSIX equivalent. Returns the command as `Err`
    /// if it has no equivalent.
    pub(super) fn cmdlet(
        &mut self,
        mut command: Command,
        context: &Context,
    ) -> Result<Stream, Box<Command>> {
        let Command { program, details, .. } = &mut command;
        let piped = context.input.as_ref().map(|input| &input.value);
        let name = &details.name.text;
        let is_path = name.len() != program.len() && !name.starts_with("Microsoft.PowerShell.");
        let bound = (!is_path).then(|| Cmdlet::bind(program, &mut details.arguments, piped));
        let Some(Cmdlet { name, equivalent, input }) = bound.flatten() else {
            return Err(Box::new(command));
        };
        name.clone_into(&mut command.program);
        command.reading = ParsedArguments::new(name, &command.details.arguments);
        if equivalent.is_empty() {
            return Err(Box::new(command));
        }
        command.details.relation = Relation::Alias;
        let launch = Launch::of(&command);
        let doubt = doubt_inside(&command).unwrap_or(context.doubt);
        let (index, previous) = self.begin(command);
        let input = input.map(|input| Arc::new(Stream::shown(input))).or(context.input.clone());
        let output = self.invoke(equivalent, launch, &Context { input, doubt, ..context.clone() });
        self.flow.end_command(index, &self.script.commands[index], previous);
        Ok(output)
    }

    /// What `pwsh` or `powershell` runs. Both ignore an option's case, and accept any prefix of it.
    pub(super) fn powershell_code(&self, command: &Command) -> Option<Arc<Stream>> {
        let mut rest = command.details.arguments.as_slice();
        let text = |words: &[Value]| match words {
            [only] if only.text == "-" => command.details.input.clone(),
            _ => Some(Arc::new(Stream::shown(Value::joined(words)))),
        };
        while let [first, others @ ..] = rest {
            let word = first.text.to_ascii_lowercase();
            let option = word.strip_prefix(['-', '/']).map(|name| name.trim_start_matches('-'));
            let Some(option) = option.filter(|name| !name.is_empty() && !name.contains('/')) else {
                return if word.ends_with(".ps1") { self.file(command, first) } else { text(rest) };
            };
            if "command".starts_with(option) || matches!(option, "commandwithargs" | "cwa") {
                return text(others);
            } else if "file".starts_with(option) {
                return self.file(command, others.first()?);
            } else if "encodedcommand".starts_with(option) || option == "ec" {
                return Some(Arc::new(decoded(others.first()?)));
            }
            let takes_value = VALUED_OPTIONS.split(' ').any(|name| name.starts_with(option));
            rest = others.get(usize::from(takes_value)..)?;
        }
        command.details.input.clone()
    }
}

/// What `cmd` runs: all that follows `/c` or `/k`, or else its input.
pub(super) fn cmd_code(command: &Command) -> Option<Arc<Stream>> {
    let arguments = &command.details.arguments;
    let switch = arguments.iter().enumerate().find_map(|(index, word)| {
        // Git Bash needs `//c`, or it would take the switch for a path.
        let rest = word.text.strip_prefix('/')?.trim_start_matches('/');
        Some((index, word.text.len() - rest.strip_prefix(['c', 'C', 'k', 'K'])?.len()))
    });
    let Some((index, end)) = switch else { return command.details.input.clone() };
    let (mut code, words) = (arguments[index].tail(end), &arguments[index + 1..]);
    for word in words {
        let quote = if words.len() > 1 && word.text.contains(' ') { "\"" } else { "" };
        code.push_str(" ");
        code.push_str(quote);
        code.push(word);
        code.push_str(quote);
    }
    Some(Arc::new(Stream::shown(code)))
}

/// The text of `-EncodedCommand`, which is UTF-16 in Base64.
fn decoded(encoded: &Value) -> Stream {
    let Ok(bytes) = STANDARD.decode(&encoded.text) else { return Stream::hidden(Origin::Decoder) };
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
    Stream::shown(Value::literal(String::from_utf16_lossy(&units)))
}
