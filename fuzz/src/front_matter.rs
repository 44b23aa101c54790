//! A Markdown file as `import` reads it: its front matter, and the outline of the rest.

#[path = "../../harness-setup/src/import/outline.rs"]
mod outline;

use harness_core::render::Unquoted;
use harness_core::text::decode;
use harness_setup::import::front_matter::{list, split};
use serde_json::{Map, Value as Json};

pub fn check(input: &[u8]) {
    let Some(text) = decode(input) else { return };
    let (keys, body) = split(&text);
    let head = text.strip_suffix(body).expect("the body ends the file");
    let inner = Vec::from_iter(head.trim().split_inclusive('\n').skip(1));
    check_keys(&keys, &inner.split_last().map(|(_, lines)| lines.concat()).unwrap_or_default());
    keys.values().flat_map(list).for_each(|item| assert!(item.len() <= 4 * text.len()));
    check_quoted(&text);
    check_outline(body);
}

/// Leniency is for what is not YAML. What is, is read as a runtime's parser would.
fn check_keys(keys: &Map<String, Json>, head: &str) {
    if keys.is_empty() {
        let says_nothing = |line: &str| line.trim().is_empty() || line.starts_with('#');
        assert!(head.lines().all(says_nothing), "text is dropped: {head:?}");
    } else if let Ok(Json::Object(strict)) = serde_saphyr::from_str(head) {
        assert!(keys.keys().eq(strict.keys()), "{keys:?} is not {strict:?}");
        for (key, value) in &strict {
            let is_text = ["name", "description", "argument-hint"].contains(&key.as_str());
            assert!(
                is_same(&keys[key], value) || is_text && !value.is_string(),
                "{keys:?} is not {strict:?}"
            );
        }
    }
}

/// Whether `ours` is `strict`, but for scalars that kept their spelling.
fn is_same(ours: &Json, strict: &Json) -> bool {
    match (ours, strict) {
        (Json::Array(ours), Json::Array(strict)) => {
            ours.len() == strict.len() && ours.iter().zip(strict).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(ours), Json::Object(strict)) => {
            ours.keys().eq(strict.keys()) && ours.iter().all(|(key, it)| is_same(it, &strict[key]))
        }
        _ => ours == strict || Unquoted::word(ours).is_some(),
    }
}

fn check_quoted(text: &str) {
    let escape = |character: char| match character {
        ' '..='~' if !matches!(character, '"' | '\\') => character.to_string(),
        _ => format!("\\U{:08X}", u32::from(character)),
    };
    let quoted = String::from_iter(text.chars().take(100).map(escape));
    let file = format!("---\ndescription: \"{quoted}\"\n---\n{text}");
    let (keys, body) = split(&file);
    assert_eq!(keys["description"], String::from_iter(text.chars().take(100)));
    assert_eq!(body, text);
}

/// Every line is in one block and every block in one section, in order.
fn check_outline(body: &str) {
    let blocks = outline::blocks(body);
    let kept = outline::sections(&blocks).concat();
    let lines = body.lines().skip_while(|line| line.trim().is_empty());
    assert!(kept.iter().flat_map(|block| block.text.lines()).eq(lines), "a line is lost");
    for block in &blocks {
        assert!(block.words.split_whitespace().eq(block.text.split_whitespace()));
        assert!(block.title().is_none() || block.text.starts_with('#'));
    }
}
