//! Adds members to JSON text and takes them out again, so that removing undoes adding to the byte.

use super::tree::{Entry, Kind, Node};
use super::{Span, SyntaxError, line_start, replaced};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

pub fn parse(text: &str) -> Result<Value, SyntaxError> {
    serde_json::from_str(text).map_err(|error| {
        let line: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = (line + error.column().saturating_sub(1)).min(text.len());
        SyntaxError { offset, message: error.to_string(), over_limit: false }
    })
}

/// The same, with positions and with every duplicate key.
pub fn parse_tree(text: &str) -> Result<Node, SyntaxError> {
    parse(text)?;
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(
        |error| SyntaxError {
            offset: error.range().start,
            message: error.kind().to_string(),
            over_limit: false,
        },
    )?;
    Ok(root.value.map(|value| node(text, &value)).unwrap_or_default())
}

fn node(text: &str, value: &ast::Value) -> Node {
    let entry = |property: &ast::ObjectProp| Entry {
        key: property.name.as_str().to_owned(),
        key_span: property.name.start()..property.name.end(),
        value: node(text, &property.value),
    };
    let span = value.start()..value.end();
    let kind = match value {
        ast::Value::Object(object) => Kind::Map(object.properties.iter().map(entry).collect()),
        ast::Value::Array(list) => {
            Kind::List(list.elements.iter().map(|v| node(text, v)).collect())
        }
        _ => Node::from(&parse(&text[span.clone()]).unwrap_or_default()).kind,
    };
    Node { span, kind, ..Node::default() }
}

/// An object or an array in a text.
pub struct Container<'t> {
    text: &'t str,
    opening: usize,
    members: Vec<(Option<String>, Span)>,
}

impl<'t> Container<'t> {
    /// The container that `keys` lead to in `text`, which is valid JSON.
    pub fn at(text: &'t str, keys: &[&str]) -> Option<Self> {
        let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .ok()?
            .value?;
        let value =
            keys.iter().try_fold(&root, |value, key| Some(&value.as_object()?.get(key)?.value))?;
        let members = match value {
            ast::Value::Object(object) => object
                .properties
                .iter()
                .map(|p| (Some(p.name.as_str().to_owned()), p.start()..p.end()))
                .collect(),
            ast::Value::Array(array) => {
                array.elements.iter().map(|item| (None, item.start()..item.end())).collect()
            }
            _ => return None,
        };
        Some(Self { text, opening: value.start(), members })
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.members.iter().position(|(known, _)| known.as_deref() == Some(key))
    }

    /// Whether it holds one member, and was not empty when [`Self::with`] added that: what is added
    /// to an empty container starts right at the bracket.
    pub fn was_made_with_its_member(&self) -> bool {
        matches!(&self.members[..], [(_, only)] if only.start > self.opening + 1)
    }

    /// The text with one more member at the end.
    pub fn with(&self, key: Option<&str>, value: &Value) -> String {
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        match self.members.last() {
            Some((_, last)) => {
                let indent = self.indent(last.start);
                replaced(
                    self.text,
                    last.end..last.end,
                    &format!(",\n{indent}{key}{}", pretty(value, indent)),
                )
            }
            None => replaced(
                self.text,
                self.opening + 1..self.opening + 1,
                &(key + &pretty(value, self.indent(self.opening))),
            ),
        }
    }

    pub fn with_replaced(&self, index: usize, value: &Value) -> String {
        let span = self.members[index].1.clone();
        replaced(self.text, span.clone(), &pretty(value, self.indent(span.start)))
    }

    pub fn without(&self, index: usize) -> String {
        let own = &self.members[index].1;
        let span = match (index.checked_sub(1), self.members.get(index + 1)) {
            (Some(before), _) => self.members[before].1.end..own.end,
            (None, Some((_, next))) => own.start..next.start,
            (None, None) => self.opening + 1..own.end,
        };
        replaced(self.text, span, "")
    }

    fn indent(&self, offset: usize) -> &'t str {
        let line = &self.text[line_start(self.text, offset)..offset];
        &line[..line.len() - line.trim_start().len()]
    }
}

fn pretty(value: &Value, indent: &str) -> String {
    format!("{value:#}").replace('\n', &format!("\n{indent}"))
}
