//! Spells `${NAME}` in an MCP server's settings as each runtime does.

use serde_json::{Value as Json, json};

use crate::keyword::keywords;
use crate::model::McpServer;

keywords! {
    /// How a settings file names an environment variable.
    pub(super) enum Spelling {
        /// `${NAME}` and `${NAME:-default}`, as a primitive does.
        Shell = "shell",
        /// `${env:NAME}`.
        Editor = "editor",
        /// `{env:NAME}`.
        Braces = "braces",
        /// Under keys of their own, and never inside a value.
        Keys = "keys",
    }
}

const DEFAULT_WINS: &str = "a variable cannot have a default, so the default is always used";
const NOT_EXPANDED: &str = "a variable can only be passed on under its own name, or be a whole header or a bearer token; \
     another `env` or header with one is left out, and a command, argument or address stays as written";

/// A stretch of a value.
enum Piece<'a> {
    Text(&'a str),
    Variable { name: &'a str, default: &'a str },
}

/// Rewrites one server's values for one file.
struct Speller {
    spelling: Spelling,
    losses: Vec<&'static str>,
}

/// What a template sees of `server`, and what is lost on the way.
pub(super) fn view(server: &McpServer, spelling: Spelling) -> (Json, Vec<&'static str>) {
    let mut speller = Speller { spelling, losses: Vec::new() };
    let view = match server {
        McpServer::Local { command, args, env, pass_env } => {
            let (mut pass_env, mut fixed) = (pass_env.clone(), Vec::new());
            for (name, value) in env {
                match speller.keyed(value) {
                    Some(variable) if variable == name => pass_env.push(name.clone()),
                    _ => fixed.extend(speller.pair(name, value)),
                }
            }
            let mut word = |word: &String| speller.spell(word).unwrap_or_else(|| word.clone());
            let (command, args) = (word(command), Vec::from_iter(args.iter().map(word)));
            json!({ "url": null, "command": command, "args": args, "env": fixed, "pass_env": pass_env })
        }
        McpServer::Remote { url, headers, token_env } => {
            let (mut token_env, mut fixed, mut passed) = (token_env.as_deref(), vec![], vec![]);
            for (name, value) in headers {
                let is_authorization = name.eq_ignore_ascii_case("authorization");
                let token = value.strip_prefix("Bearer ").filter(|_| is_authorization);
                if let Some(variable) = token.and_then(|token| speller.keyed(token)) {
                    token_env = Some(variable);
                } else if let Some(variable) = speller.keyed(value) {
                    passed.push(json!({ "name": name, "value": variable }));
                } else {
                    fixed.extend(speller.pair(name, value));
                }
            }
            let url = speller.spell(url).unwrap_or_else(|| url.clone());
            json!({ "url": url, "headers": fixed, "pass_headers": passed, "token_env": token_env })
        }
    };
    (view, speller.losses)
}

/// `value` without the variables that [`view`] takes care of.
pub(super) fn without_variables(value: &str) -> String {
    let text = |piece| if let Piece::Text(text) = piece { text } else { " " };
    pieces(value).into_iter().map(text).collect()
}

impl Speller {
    /// The variable that is all of `value`, if the file has keys for such variables.
    fn keyed<'a>(&self, value: &'a str) -> Option<&'a str> {
        match pieces(value)[..] {
            [Piece::Text(""), Piece::Variable { name, default: "" }, Piece::Text("")] => {
                (self.spelling == Spelling::Keys).then_some(name)
            }
            _ => None,
        }
    }

    fn pair(&mut self, name: &str, value: &str) -> Option<Json> {
        Some(json!({ "name": name, "value": self.spell(value)? }))
    }

    /// `None` if the file cannot say it.
    fn spell(&mut self, value: &str) -> Option<String> {
        let opening = match self.spelling {
            Spelling::Shell => return Some(value.to_owned()),
            Spelling::Editor => Some("${env:"),
            Spelling::Braces => Some("{env:"),
            Spelling::Keys => None,
        };
        let mut spelt = String::new();
        for piece in pieces(value) {
            match (piece, opening) {
                (Piece::Text(text), _) => spelt.push_str(text),
                (Piece::Variable { name, default: "" }, Some(opening)) => {
                    spelt.extend([opening, name, "}"]);
                }
                (Piece::Variable { default: "", .. }, None) => {
                    self.losses.push(NOT_EXPANDED);
                    return None;
                }
                (Piece::Variable { default, .. }, _) => {
                    self.losses.push(DEFAULT_WINS);
                    spelt.push_str(default);
                }
            }
        }
        Some(spelt)
    }
}

/// Texts and variables in turn, with a text at each end.
fn pieces(value: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut copied) = (Vec::new(), 0);
    for (closing, _) in value.match_indices('}') {
        let after_last = value[..closing].rfind('}').map_or(0, |last| last + 1);
        let Some(opening) = value[after_last..closing].rfind("${") else { continue };
        let inside = &value[after_last + opening + 2..closing];
        let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
        if is_variable(name) {
            let before = Piece::Text(&value[copied..after_last + opening]);
            pieces.extend([before, Piece::Variable { name, default }]);
            copied = closing + 1;
        }
    }
    pieces.push(Piece::Text(&value[copied..]));
    pieces
}

/// Editors have placeholders of their own in camel case, such as `${workspaceFolder}`.
fn is_variable(name: &str) -> bool {
    let is_camel_case = name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_camel_case
}
