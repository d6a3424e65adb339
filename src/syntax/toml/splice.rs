//! Applies a patch to TOML text, keeping every byte outside the value concerned.

use super::write::{entry, in_style_of, table};
use crate::syntax::tree::{Entry, Form, Node, Patch, Step, patched};
use crate::syntax::{Span, line_end, line_start, replaced, with_lines};
use serde_json::Value;

/// `root` holds the positions of `text`. Callers parse the result again to check it.
pub fn splice(text: &str, root: &Node, patch: &Patch) -> String {
    let (passed, rest) = root.descend(&patch.path);
    let depth = passed.len() - 1;
    let node = passed[depth];
    let keys: Vec<&str> = (patch.path.iter())
        .filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
        .collect();
    let removed = || match passed[depth - 1].entry(keys[depth - 1]) {
        Some(entry) => without(text, entry),
        None => text.to_owned(),
    };
    if node.form == Form::Inline {
        return match patched(node.to_value(), rest, patch.value.as_ref()) {
            Some(value) => {
                replaced(text, node.span.clone(), &in_style_of(&text[node.span.clone()], &value))
            }
            None => removed(),
        };
    }
    match &patch.value {
        None if rest.is_empty() => removed(),
        None => text.to_owned(),
        Some(_) if rest.is_empty() => {
            let text = removed();
            super::parse(&text).map_or(text.clone(), |root| splice(&text, &root, patch))
        }
        Some(Value::Object(entries)) => with_table(text, root, &table(&keys, entries)),
        Some(value) if depth == 0 && keys.len() > 1 => {
            let (leaf, parents) = (keys[keys.len() - 1], &keys[..keys.len() - 1]);
            let entries = [(leaf.to_owned(), value.clone())].into_iter().collect();
            with_table(text, root, &table(parents, &entries))
        }
        Some(value) => {
            let owner = passed.iter().rposition(|node| node.form == Form::Block).unwrap_or(0);
            let end = last_own_value(passed[owner]);
            let at = if end == 0 { 0 } else { line_end(text, end) };
            with_lines(text, at, &entry(&keys[owner..], value))
        }
    }
}

/// Adds a table after the last value, and so before any closing comment.
fn with_table(text: &str, root: &Node, table: &str) -> String {
    match root.end() {
        0 if text.is_empty() => table.to_owned(),
        0 => with_lines(text, text.len(), &format!("\n{table}")),
        end => with_lines(text, line_end(text, end), &format!("\n{table}")),
    }
}

/// The end of the last `key = value` under a header, or of the header.
fn last_own_value(table: &Node) -> usize {
    let own = table.entries().iter().map(|entry| match entry.value.form {
        Form::Inline => entry.value.span.end,
        Form::Dotted => last_own_value(&entry.value),
        Form::Block | Form::Implicit => 0,
    });
    own.fold(table.span.end, usize::max)
}

fn without(text: &str, entry: &Entry) -> String {
    let mut spans = Vec::new();
    own_lines(text, entry.key_span.start, &entry.value, &mut spans);
    spans.sort_by_key(|span| span.start);
    let (mut kept, mut from) = (String::new(), 0);
    for span in spans {
        kept.push_str(&text[from..span.start.max(from)]);
        from = span.end.max(from);
    }
    kept + &text[from..]
}

fn own_lines(text: &str, key_start: usize, node: &Node, spans: &mut Vec<Span>) {
    match node.form {
        Form::Inline => {
            return spans.push(line_start(text, key_start)..line_end(text, node.span.end));
        }
        Form::Block => {
            let start = line_start(text, node.span.start);
            let blank_before = usize::from(text[..start].ends_with("\n\n"));
            spans.push(start - blank_before..line_end(text, node.span.start));
        }
        Form::Dotted | Form::Implicit => {}
    }
    for item in node.items() {
        own_lines(text, key_start, item, spans);
    }
    for entry in node.entries() {
        own_lines(text, entry.key_span.start, &entry.value, spans);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn spliced(text: &str, keys: &[&str], value: Option<Value>) -> String {
        splice(text, &crate::syntax::toml::parse(text).unwrap(), &Patch::new(keys, value))
    }

    #[test]
    fn a_value_keeps_its_quotes_and_comment() {
        assert_eq!(spliced("a  = 'x' # why\n", &["a"], Some(json!("y"))), "a  = 'y' # why\n");
        assert_eq!(
            spliced("t = { a = 1 }\n", &["t", "b"], Some(json!(2))),
            "t = { a = 1, b = 2 }\n"
        );
    }

    #[test]
    fn a_key_is_added_to_its_own_section() {
        let text = "a = 1\nd.x = 1\n\n[t] # why\nb = 2\n\n# end\n";
        let set = |keys| spliced(text, keys, Some(json!(3)));
        assert_eq!(set(&["c"]), "a = 1\nd.x = 1\nc = 3\n\n[t] # why\nb = 2\n\n# end\n");
        assert_eq!(set(&["d", "y"]), "a = 1\nd.x = 1\nd.y = 3\n\n[t] # why\nb = 2\n\n# end\n");
        assert_eq!(set(&["t", "c"]), "a = 1\nd.x = 1\n\n[t] # why\nb = 2\nc = 3\n\n# end\n");
        assert_eq!(set(&["u", "c"]), "a = 1\nd.x = 1\n\n[t] # why\nb = 2\n\n[u]\nc = 3\n\n# end\n");
    }

    #[test]
    fn a_table_goes_with_its_sub_tables() {
        let text = "a = 1\n\n[s.x]\nb = 2\n\n[s.y]\nc = 3\n\n[s.x.env]\nK = 'v'\n";
        assert_eq!(spliced(text, &["s", "x"], None), "a = 1\n\n[s.y]\nc = 3\n");
    }
}
