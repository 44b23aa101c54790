//! Help for a flag whose values clap cannot list, because its own parser suggests the nearest one.

/// `help`, followed by `values` as clap would list them.
pub(super) fn with_values<'a>(help: &str, values: impl Iterator<Item = &'a str>) -> String {
    format!("{help} [possible values: {}]", Vec::from_iter(values).join(", "))
}
