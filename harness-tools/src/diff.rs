//! JSON field by field, for a person to read: one value, or a preview's before and after.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Number, Value as Json};

/// One value on both sides. A side that is null or absent is `None`.
#[derive(Debug, Serialize)]
pub(crate) struct Field {
    path: String,
    before: Option<String>,
    after: Option<String>,
    is_changed: bool,
}

/// Every field, those that change first.
pub(crate) fn fields(before: &Json, after: &Json) -> Vec<Field> {
    let mut fields = Vec::new();
    if !(before.is_null() && after.is_null()) {
        walk("", before, after, &mut fields);
    }
    fields.sort_by_key(|field| !field.is_changed);
    fields
}

/// The path and new text of each field that differs. Against null, that is every field of `after`.
pub(crate) fn changes(
    before: &Json,
    after: &Json,
) -> impl Iterator<Item = (String, String)> + use<> {
    let changed = fields(before, after).into_iter().filter(|field| field.is_changed);
    changed.map(|field| (field.path, field.after.unwrap_or("none".to_owned())))
}

/// The recursion is bounded, since the queue limits the depth of a preview.
fn walk(path: &str, before: &Json, after: &Json, fields: &mut Vec<Field>) {
    let both = |is: fn(&Json) -> bool| [before, after].iter().all(|it| is(it) || it.is_null());
    let objects = [before, after].into_iter().filter_map(Json::as_object);
    let names = BTreeSet::from_iter(objects.flat_map(|object| object.keys()));
    let lists = || [before, after].into_iter().filter_map(Json::as_array);
    if both(Json::is_object) && !names.is_empty() {
        let dot = if path.is_empty() { "" } else { "." };
        for name in names {
            walk(&format!("{path}{dot}{name}"), &before[name], &after[name], fields);
        }
    } else if both(Json::is_array) && lists().flatten().any(Json::is_object) {
        for index in 0..lists().map(Vec::len).max().unwrap_or_default() {
            walk(&format!("{path}[{index}]"), &before[index], &after[index], fields);
        }
    } else {
        // `1` and `"1"` must not look alike.
        let is_retyped = !both(Json::is_string);
        let show = |value: &Json| match value {
            Json::Null => None,
            Json::String(text) if !is_retyped && !text.trim().is_empty() => Some(text.clone()),
            Json::Number(number) if path.ends_with("_at") => Some(with_date(number)),
            other => Some(other.to_string()),
        };
        let path = if path.is_empty() { "value" } else { path }.to_owned();
        let is_changed = before != after;
        fields.push(Field { path, before: show(before), after: show(after), is_changed });
    }
}

/// Adds the date to a number that looks like a time in Unix seconds.
fn with_date(number: &Number) -> String {
    let seconds = number.as_i64().filter(|time| (1_000_000_000..10_000_000_000).contains(time));
    match seconds.map(Timestamp::from_second) {
        Some(Ok(time)) => format!("{} ({number})", time.strftime("%F %R UTC")),
        _ => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn nested_added_and_retyped_values_each_get_a_line() {
        let before = json!({ "a": "same", "n": 1, "rows": [{ "id": 7 }], "tags": ["x"] });
        let after = json!({ "a": "same", "n": "1", "new": { "k": "" }, "rows": [], "tags": [] });
        let lines = super::fields(&before, &after).into_iter().map(|field| {
            let [before, after] = [field.before, field.after].map(|it| it.unwrap_or("-".into()));
            format!("{} {before} {after} {}", field.path, field.is_changed)
        });
        let expected = [
            r#"n 1 "1" true"#,
            r#"new.k - "" true"#,
            "rows[0].id 7 - true",
            r#"tags ["x"] [] true"#,
            "a same same false",
        ];
        assert_eq!(Vec::from_iter(lines), expected);
    }

    #[test]
    fn a_time_is_also_shown_as_a_date() {
        let fields = super::fields(&json!({ "ends_at": 7 }), &json!({ "ends_at": 1_800_000_000 }));
        assert_eq!(fields[0].before.as_deref(), Some("7"));
        assert_eq!(fields[0].after.as_deref(), Some("2027-01-15 08:00 UTC (1800000000)"));
    }
}
