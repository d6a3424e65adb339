//! Values as TOML 1.0.

use memchr::memmem;
use serde_json::{Map, Value};
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

/// `key = value`, with its final newline.
pub fn entry(keys: &[&str], value: &Value) -> String {
    [&dotted(keys), " = ", &inline(value), "\n"].concat()
}

/// `[header]` and its entries.
pub fn table(keys: &[&str], entries: &Map<String, Value>) -> String {
    let lines: String = entries.iter().map(|(key, value)| entry(&[key], value)).collect();
    format!("[{}]\n{lines}", dotted(keys))
}

fn dotted(keys: &[&str]) -> String {
    keys.iter().map(|key| key.to_toml_key()).collect::<Vec<_>>().join(".")
}

pub(super) fn inline(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(inline).collect())),
        Value::Object(map) if map.is_empty() => "{}".into(),
        Value::Object(map) => {
            let pair =
                |(key, value): (&String, _)| format!("{} = {}", dotted(&[key]), inline(value));
            format!("{{ {} }}", joined(map.iter().map(pair).collect()))
        }
        Value::Null => "\"\"".into(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

/// Whether a multi-line string would need an escape for a control character. Written without
/// branches, so that it runs on whole vectors of bytes.
pub(super) fn has_control(text: &str) -> bool {
    let is_control = |b: u8| ((b < b' ') & (b != b'\n') & (b != b'\t')) | (b == 0x7f);
    text.bytes().fold(false, |found, b| found | is_control(b))
}

fn string(text: &str) -> String {
    // A prompt is most of a file, and the library would look at it a byte at a time.
    if text.ends_with('\n') && !has_control(text) {
        let holds = |needle: &str| memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
        if !holds("\\") && !holds("\"\"\"") {
            return ["\"\"\"\n", text, "\"\"\""].concat();
        }
        if !holds("'''") {
            return ["'''\n", text, "'''"].concat();
        }
    }
    TomlStringBuilder::new(text).as_default().to_toml_value()
}

/// A value in the kind of string that it replaces, where that kind can hold it.
pub(super) fn in_style_of(written: &str, value: &Value) -> String {
    let Value::String(text) = value else { return inline(value) };
    let builder = TomlStringBuilder::new(text);
    let styled = match written.as_bytes() {
        [b'\'', b'\'', b'\'', ..] => builder.as_ml_literal(),
        [b'"', b'"', b'"', ..] => {
            Some(builder.as_ml_basic_pretty().unwrap_or_else(|| builder.as_ml_basic()))
        }
        [b'\'', ..] => builder.as_literal(),
        _ => (!text.contains('\n')).then(|| builder.as_basic()),
    };
    styled.map_or_else(|| string(text), |styled| styled.to_toml_value())
}
