//! Applies a patch to YAML text, keeping every byte outside the value concerned.

use super::write::{block, inline, needs_escapes};
use crate::syntax::tree::{Entry, Form, Node, Patch, Step, patched};
use crate::syntax::{Span, line_end, line_start, replaced, safe_json, with_lines};
use serde_json::{Value, json};

/// `root` holds the positions of `text`. Callers parse the result again to check it.
pub fn splice(text: &str, root: &Node, patch: &Patch) -> String {
    let (passed, rest) = root.descend(&patch.path);
    let depth = passed.len() - 1;
    let node = passed[depth];
    let place = |depth: usize| Place::of(&passed[..=depth], &patch.path[..depth]);
    match (rest, &patch.value) {
        ([], Some(value)) => place(depth).replace(text, value),
        ([], None) => {
            let (parent, step) = (passed[depth - 1], &patch.path[depth - 1..]);
            let remaining = patched(parent.to_value(), step, None).unwrap_or_default();
            match place(depth).own_lines(text) {
                Some(lines) if parent.children().nth(1).is_some() => replaced(text, lines, ""),
                _ => place(depth - 1).replace(text, &remaining),
            }
        }
        (_, None) if node.form == Form::Block => text.to_owned(),
        (_, Some(value)) if node.form == Form::Block && node.children().next().is_some() => {
            let addition = patched(Value::Null, rest, Some(value)).unwrap_or_default();
            let lines = indented(&lines_of(&addition), child_indent(text, node));
            with_lines(text, line_end(text, node.span.end), &lines)
        }
        (_, value) => {
            let whole = patched(node.to_value(), rest, value.as_ref()).unwrap_or_default();
            place(depth).replace(text, &whole)
        }
    }
}

/// A value, with the entry that holds it unless it is a list item or the root.
struct Place<'n> {
    node: &'n Node,
    entry: Option<&'n Entry>,
}

impl<'n> Place<'n> {
    fn of(passed: &[&'n Node], path: &[Step]) -> Self {
        let entry = match (passed, path.last()) {
            ([.., parent, _], Some(Step::Key(key))) => parent.entry(key),
            _ => None,
        };
        Self { node: passed[passed.len() - 1], entry }
    }

    /// The whole lines of this value, if nothing else starts on them.
    fn own_lines(&self, text: &str) -> Option<Span> {
        let start = self.entry.map_or(self.node.span.start, |entry| entry.key_span.start);
        let first = line_start(text, start);
        let lead = if self.entry.is_some() { "" } else { "-" };
        (text[first..start].trim() == lead)
            .then(|| first..line_end(text, self.node.span.end.max(start)))
    }

    fn replace(&self, text: &str, value: &Value) -> String {
        let span = self.node.span.clone();
        let written = &text[span.clone()];
        let Some(entry) = self.entry else {
            return replaced(text, span, &in_style_of(written, value));
        };
        let key_end = entry.key_span.end;
        let colon = text[key_end..].find(':').map_or(key_end, |at| key_end + at + 1);
        let has_lines = value.as_str().is_some_and(|text| text.contains('\n'));
        let wants_block = match self.node.form {
            Form::Block if self.node.text().is_some() => has_lines,
            Form::Block => !value.is_string(),
            _ => written.is_empty() && !value.is_string(),
        };
        let lines = wants_block.then(|| block(&json!({ "k": value }), has_lines)).flatten();
        match lines {
            Some(lines) => {
                let indent = entry.key_span.start - line_start(text, entry.key_span.start);
                let lines = indented(&lines, indent);
                replaced(text, colon..span.end.max(colon), lines[indent + "k:".len()..].trim_end())
            }
            None if self.node.form == Form::Inline && span.start > colon => {
                replaced(text, span, &in_style_of(written, value))
            }
            None => replaced(text, colon..span.end.max(colon), &format!(" {}", inline(value))),
        }
    }
}

/// A value on one line, quoted as the one that it replaces.
fn in_style_of(written: &str, value: &Value) -> String {
    match value {
        Value::String(_) if written.starts_with('"') => safe_json(value),
        Value::String(text)
            if written.starts_with('\'') && !text.contains('\n') && !needs_escapes(value) =>
        {
            format!("'{}'", text.replace('\'', "''"))
        }
        Value::Array(items) if written.starts_with('[') && items.iter().all(Value::is_string) => {
            let first = written[1..].trim_start();
            if !first.starts_with(['"', '\'']) {
                return inline(value);
            }
            let items: Vec<_> = items.iter().map(|item| in_style_of(first, item)).collect();
            format!("[{}]", items.join(", "))
        }
        _ => inline(value),
    }
}

/// A map of one entry, or a list of one item, as lines. No block scalar is added, since one makes
/// Claude Code drop a file that needs its repair.
fn lines_of(addition: &Value) -> String {
    block(addition, false).unwrap_or_else(|| match addition {
        Value::Object(map) => {
            map.iter().map(|(k, v)| format!("{}: {}\n", inline(&json!(k)), inline(v))).collect()
        }
        _ => format!("- {}\n", inline(&addition[0])),
    })
}

fn child_indent(text: &str, collection: &Node) -> usize {
    if let Some(entry) = collection.entries().last() {
        return entry.key_span.start - line_start(text, entry.key_span.start);
    }
    let start = collection.items().last().map_or(collection.span.start, |item| item.span.start);
    let dash = text[..start].rfind('-').unwrap_or(start);
    dash - line_start(text, dash)
}

fn indented(lines: &str, columns: usize) -> String {
    textwrap::indent(lines, &" ".repeat(columns))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spliced(text: &str, path: &[Step], value: Option<Value>) -> String {
        let root = crate::syntax::yaml::parse(text).unwrap();
        splice(text, &root, &Patch { path: path.to_vec(), value })
    }

    #[test]
    fn a_value_keeps_its_quotes_and_comment() {
        let set = |text| spliced(text, &["a".into()], Some(json!("it's")));
        assert_eq!(set("a:  'x' # why\nb: 1\n"), "a:  'it''s' # why\nb: 1\n");
        assert_eq!(set("a: \"x\"\n"), "a: \"it's\"\n");
        assert_eq!(set("a: >\n  x\n  y\n\n# next\nb: 1\n"), "a: it's\n\n# next\nb: 1\n");
        assert_eq!(set("a:\nb: 1\n"), "a: it's\nb: 1\n");
    }

    #[test]
    fn lists_grow_and_shrink_in_their_own_style() {
        let item = |index| ["a".into(), Step::Index(index)];
        let block = "a:\n- x # why\n- y\n# next\nb: 1\n";
        assert_eq!(
            spliced(block, &item(2), Some(json!("z"))),
            "a:\n- x # why\n- y\n- z\n# next\nb: 1\n"
        );
        assert_eq!(spliced(block, &item(1), None), "a:\n- x # why\n# next\nb: 1\n");
        assert_eq!(spliced("a:\n  - x\n", &item(0), None), "a: []\n");
        assert_eq!(spliced("a: [\"x\"]\n", &item(1), Some(json!("z"))), "a: [\"x\", \"z\"]\n");
    }

    #[test]
    fn a_nested_key_is_added_at_its_depth() {
        let path = ["a".into(), Step::Index(0), "s".into(), "env".into(), "K".into()];
        assert_eq!(
            spliced("a:\n  - s:\n      command: x\nb: 1\n", &path, Some(json!("v"))),
            "a:\n  - s:\n      command: x\n      env:\n        K: v\nb: 1\n"
        );
    }
}
