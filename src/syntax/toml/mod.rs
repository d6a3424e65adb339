//! TOML with positions. Edits are splices, since `toml_edit`'s own would regroup dotted keys and
//! lose trailing comments.

mod splice;
mod write;

pub use splice::splice;
pub use write::{entry, table};

use super::tree::{Entry, Form, Kind, Node};
use super::{Span, SyntaxError};
use toml_edit::{Document, Item, Table, TableLike, Value};

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    let document = Document::parse(text).map_err(|error| SyntaxError {
        offset: error.span().map_or(0, |span| span.start),
        message: error.message().to_owned(),
        over_limit: false,
    })?;
    Ok(Node { span: 0..0, form: Form::Block, kind: entries(document.as_table()) })
}

fn entries(table: &dyn TableLike) -> Kind {
    let entry = |(key, item): (&str, &Item)| {
        let key_span = table.key(key).and_then(|key| key.span()).unwrap_or_default();
        Entry { key: key.to_owned(), value: from_item(item, &key_span), key_span }
    };
    Kind::Map(table.iter().map(entry).collect())
}

fn from_item(item: &Item, key: &Span) -> Node {
    match item {
        Item::None => Node::default(),
        Item::Value(value) => from_value(value),
        Item::Table(table) => from_table(table, key),
        Item::ArrayOfTables(tables) => Node {
            span: key.clone(),
            form: Form::Implicit,
            kind: Kind::List(tables.iter().map(|table| from_table(table, key)).collect()),
        },
    }
}

fn from_table(table: &Table, key: &Span) -> Node {
    let (form, span) = match table.span() {
        _ if table.is_dotted() => (Form::Dotted, key.clone()),
        Some(header) if !table.is_implicit() => (Form::Block, header),
        _ => (Form::Implicit, key.clone()),
    };
    Node { span, form, kind: entries(table) }
}

fn from_value(value: &Value) -> Node {
    let kind = match value {
        Value::String(text) => Kind::Text(text.value().clone()),
        Value::Integer(number) => Kind::Integer(*number.value()),
        Value::Float(number) => Kind::Float(*number.value()),
        Value::Boolean(flag) => Kind::Bool(*flag.value()),
        // No agent key takes a date. Reading one as text would hide that it has the wrong type.
        Value::Datetime(_) => Kind::Null,
        Value::Array(items) => Kind::List(items.iter().map(from_value).collect()),
        Value::InlineTable(table) => entries(table),
    };
    Node { span: value.span().unwrap_or_default(), form: Form::Inline, kind }
}
