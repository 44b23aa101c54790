//! The filters through which text reaches JSON, YAML and TOML, so that no template quotes by hand.

use tera::{Kwargs, State, Tera, Value};

pub(super) fn register(tera: &mut Tera) {
    tera.register_filter("json", |value: Value, _: Kwargs, _: &State| {
        serde_json::to_string(&value).map_err(tera::Error::message)
    });
    tera.register_filter("toml", |text: &str, _: Kwargs, _: &State| {
        toml_edit::Value::from(text).to_string()
    });
    tera.register_filter("yaml", |text: &str, _: Kwargs, _: &State| yaml_scalar(text));
}

/// A double-quoted scalar on one line.
fn yaml_scalar(text: &str) -> String {
    let mut scalar = String::from('"');
    for character in text.chars() {
        // YAML takes these for line breaks, or forbids them.
        let is_unprintable = character.is_control()
            || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
        // Front-matter readers look for the closing `---` before they parse anything.
        let would_close = character == '-' && scalar.ends_with("--");
        match character {
            '"' | '\\' => scalar.extend(['\\', character]),
            _ if is_unprintable || would_close => {
                scalar += &format!("\\u{:04X}", u32::from(character));
            }
            _ => scalar.push(character),
        }
    }
    scalar + "\""
}
