//! Values as YAML that every parser, and Claude Code's frontmatter rule, reads back unchanged.

use crate::syntax::{is_unprintable, safe_json};
use serde_json::{Value, json};

/// `key: value`, with its final newline. Text of several lines becomes a block scalar.
pub fn entry(key: &str, value: &Value) -> String {
    block(&json!({ key: value }), true)
        .unwrap_or_else(|| format!("{}: {}\n", inline(&key.into()), safe_json(value)))
}

/// A value on lines of its own, unless only escapes can hold it.
pub(super) fn block(value: &Value, block_scalars: bool) -> Option<String> {
    if needs_escapes(value) {
        return None;
    }
    let options = serde_saphyr::ser_options! {
        folded_wrap_chars: usize::MAX,
        compact_list_indent: false,
        prefer_block_scalars: block_scalars,
    };
    serde_saphyr::to_string_with_options(value, options).ok()
}

/// A value on one line.
pub(super) fn inline(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Array(items) => format!("[{}]", joined(items.iter().map(in_brackets).collect())),
        Value::Object(map) => {
            let pair =
                |(k, v): (&String, _)| format!("{}: {}", in_brackets(&json!(k)), in_brackets(v));
            format!("{{{}}}", joined(map.iter().map(pair).collect()))
        }
        _ => block(value, false)
            .map(|text| text.trim_end_matches('\n').to_owned())
            .filter(|text| !text.contains('\n'))
            .unwrap_or_else(|| safe_json(value)),
    }
}

fn in_brackets(value: &Value) -> String {
    match value.as_str() {
        Some(text) if text.contains([',', '[', ']', '{', '}', ':', '?']) => safe_json(value),
        _ => inline(value),
    }
}

pub(super) fn needs_escapes(value: &Value) -> bool {
    let awkward = |text: &str| {
        text.contains("---")
            || text.starts_with(char::is_whitespace)
            || text.ends_with("\n\n")
            || text.contains(|c| c != '\n' && is_unprintable(c))
            // Editors strip spaces at the end of a line.
            || text.contains(" \n")
    };
    match value {
        Value::String(text) => awkward(text),
        Value::Array(items) => items.iter().any(needs_escapes),
        Value::Object(map) => map.iter().any(|(key, value)| awkward(key) || needs_escapes(value)),
        _ => false,
    }
}
