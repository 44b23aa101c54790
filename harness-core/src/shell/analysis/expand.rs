//! Expands words into values, walking the commands inside their substitutions on the way.

use std::sync::Arc;

use super::braces::{self, Piece};
use super::{Analysis, Context};
use crate::shell::dialect::Dialect;
use crate::shell::gap::STEP;
use crate::shell::location::{self, UNKNOWN};
use crate::shell::syntax::{Expansion, Part, Word};
use crate::shell::value::{Stream, Value};

/// Collects the fields that words split into.
#[derive(Default)]
struct Fields {
    finished: Vec<Value>,
    current: Option<Value>,
}

impl Fields {
    fn current(&mut self) -> &mut Value {
        self.current.get_or_insert_default()
    }

    fn finish(&mut self) {
        self.finished.extend(self.current.take());
    }

    fn push_split(&mut self, value: &Value) {
        if value.resolved.is_some() && !value.text.contains(' ')
            || value.text.starts_with(['$', '`'])
        {
            return self.current().push(value);
        }
        for (index, text) in value.text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.finish();
            }
            if value.resolved.is_some() && text.contains(['$', '`']) {
                let Value { origin, sources, .. } = *value;
                self.current().push(&Value { origin, sources, ..Value::unknown(text) });
            } else if !text.is_empty() {
                self.current().push_str(text);
            }
        }
    }
}

impl Analysis {
    /// The arguments that `words` become, after brace expansion and field splitting.
    pub(super) fn fields(&mut self, words: &[Word], context: &Context) -> Vec<Value> {
        let mut fields = Fields::default();
        for word in words {
            if !braces::may_expand(word) {
                word.iter().for_each(|part| self.push_part(&mut fields, part, true, context));
                fields.finish();
                continue;
            }
            for pieces in braces::expand(word, &mut self.budget) {
                for piece in pieces {
                    match piece {
                        Piece::Bare(text) if self.budget.spend(text.len()) => {
                            fields.current().push_str(text);
                        }
                        Piece::Bare(_) => {}
                        Piece::Generated(text) => fields.current().push_str(&text),
                        Piece::Other(part) => self.push_part(&mut fields, part, true, context),
                    }
                }
                fields.finish();
            }
        }
        fields.finished.iter_mut().for_each(|field| context.dialect.resolve_path(field));
        fields.finished
    }

    /// The one value of a word that is not split, as in an assignment or a heredoc.
    pub(super) fn value(&mut self, word: &[Part], context: &Context) -> Value {
        let mut fields = Fields::default();
        word.iter().for_each(|part| self.push_part(&mut fields, part, false, context));
        let mut value = fields.current.unwrap_or_default();
        context.dialect.resolve_path(&mut value);
        value
    }

    fn push_part(&mut self, fields: &mut Fields, part: &Part, splits: bool, context: &Context) {
        match part {
            Part::Bare(text) | Part::Quoted(text) if !self.budget.spend(text.len() + 8) => {}
            // Quoted, a tilde names a file and not the home directory.
            Part::Quoted(text) if text.starts_with('~') && splits && fields.current.is_none() => {
                fields.current().push(&Value::resolving_to(text, format!("./{text}")));
            }
            Part::Bare(text)
                if (text == "~" || text.starts_with("~/"))
                    && fields.current.is_none()
                    && context.dialect == Dialect::Posix =>
            {
                fields.current().push(&self.tilde());
                fields.current().push_str(&text[1..]);
            }
            Part::Bare(text) | Part::Quoted(text) => fields.current().push_str(text),
            Part::Array(words) => {
                let elements = self.fields(words, context);
                fields.current().push(&Value::joined(&elements));
            }
            Part::Expansion { kind, source, is_quoted } => {
                for (index, value) in self.expansion(kind, source, context).iter().enumerate() {
                    let is_split = splits && !is_quoted;
                    let blanks = value.text.bytes().filter(|byte| is_split && *byte <= b' ');
                    if !self.budget.spend(value.size() + (blanks.count() + 1) * STEP / 4) {
                        return;
                    }
                    match index {
                        0 => {}
                        _ if splits => fields.finish(),
                        _ => fields.current().push_str(" "),
                    }
                    if is_split { fields.push_split(value) } else { fields.current().push(value) }
                }
            }
        }
    }

    /// `~` follows `HOME`, if the line has set that to an absolute path.
    fn tilde(&mut self) -> Value {
        match self.scope.get("HOME", &mut self.choices).as_deref() {
            Some([home]) if home.path().starts_with('/') => Value::resolving_to("~", home.path()),
            _ => Value::literal("~"),
        }
    }

    fn expansion(&mut self, kind: &Expansion, source: &str, context: &Context) -> Vec<Value> {
        if !self.budget.spend(source.len()) {
            return Vec::new();
        }
        // A substitution's status is dropped, and bash turns `set -e` off inside one.
        let aside = Context { is_tested: true, is_redirected_to_file: false, ..context.clone() };
        let captured = Context { is_captured: true, ..aside.clone() };
        let before = self.flow.now;
        let value = match kind {
            Expansion::Variable { name, modifier } => {
                return self.variable(name, modifier, source, context);
            }
            Expansion::Command(list) => {
                substituted(self.in_subshell(|inner| inner.list(list, &captured)), source)
            }
            Expansion::Backticks(text) => {
                substituted(self.in_subshell(|inner| inner.shell_text(text, &captured)), source)
            }
            Expansion::Arithmetic(expression) => {
                self.value(expression, context);
                Value::unknown(source)
            }
            Expansion::ProcessOutput(list) => {
                let output = self.in_subshell(|inner| inner.list(list, &captured));
                let path = format!("/dev/fd/{}", self.files.len() + 63);
                self.files.insert(path.clone(), Arc::new(output));
                Value::resolving_to(source, path)
            }
            Expansion::ProcessInput(list) => {
                self.in_subshell(|inner| inner.list(list, &aside));
                Value::resolving_to(source, "/dev/fd/62")
            }
        };
        self.flow.now = before;
        vec![value]
    }

    fn variable(
        &mut self,
        name: &str,
        modifier: &Word,
        source: &str,
        context: &Context,
    ) -> Vec<Value> {
        let modifier = self.value(modifier, context);
        if name == "_" && context.dialect == Dialect::PowerShell {
            // It is each item in the pipe.
            let origin = context.input.as_ref().map(|input| input.value.origin).unwrap_or_default();
            return vec![Value { origin, ..Value::unknown(source) }];
        }
        let Some(elements) = self.lookup(name, source) else {
            let unknown = Value { origin: modifier.origin, ..Value::unknown(source) };
            // A default flag, as in `${FLAGS:---force}`, is assumed to be used. A default path is
            // not, since the variable could name any other path.
            let is_flag = modifier.text.starts_with(":--");
            return vec![if is_flag { modifier.tail(":-".len()) } else { unknown }];
        };
        let first = elements.first().cloned().unwrap_or_default();
        let operator = modifier.text.strip_prefix(':').unwrap_or(&modifier.text);
        let operand = || modifier.tail(modifier.text.len() - operator.len() + 1);
        vec![match operator.chars().next() {
            _ if matches!(operator, "[@]" | "[*]") => return elements,
            // Bash takes an array's first element here, but every other shell takes them all.
            None if matches!(name, "@" | "*") || elements.len() > 1 => return elements,
            Some('-' | '=') if first.text.is_empty() => operand(),
            None | Some('-' | '=' | '?') => first,
            Some('+') if first.text.is_empty() => first,
            Some('+') => operand(),
            _ if operator == "%/" => first,
            _ => Value { origin: first.origin, ..Value::unknown(source) },
        }]
    }

    fn lookup(&mut self, name: &str, source: &str) -> Option<Vec<Value>> {
        let position = name.parse::<usize>().ok().filter(|position| *position > 0);
        let stored = if position.is_some() || name == "*" { "@" } else { name };
        if let Some(elements) = self.scope.get(stored, &mut self.choices) {
            let elements = match position {
                Some(position) => std::slice::from_ref(elements.get(position - 1)?),
                None => &elements,
            };
            let size = elements.iter().map(|element| element.size() + 32).sum();
            return self.budget.spend(size).then(|| elements.to_vec());
        }
        let path = match name {
            "HOME" => "~".to_owned(),
            "XDG_CONFIG_HOME" => "~/.config".to_owned(),
            "TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP" => "/tmp/".to_owned(),
            "PWD" => location::absolute(&self.scope.directory(&mut self.choices)),
            "OLDPWD" => location::absolute(self.scope.previous_directory.as_ref()?),
            "$" | "RANDOM" => format!("0{UNKNOWN}"),
            _ => return None,
        };
        Some(vec![Value::resolving_to(source, path)])
    }
}

/// The value of a command substitution: its output where the line shows all of it.
fn substituted(output: Stream, source: &str) -> Value {
    let Stream { mut value, is_partial, .. } = output;
    for text in [Some(&mut value.text), value.resolved.as_mut()].into_iter().flatten() {
        text.truncate(text.trim_end_matches('\n').len());
    }
    if is_partial {
        source.clone_into(&mut value.text);
    }
    value
}
