//! The pieces that the pages are made of. Each block opens with the blank line before it.

use std::fmt::Display;

pub fn code(text: impl Display) -> String {
    format!("`{text}`")
}

pub fn code_list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(code)).join(", ")
}

pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut text = format!("\n| {} |\n{}|\n", headings.join(" | "), "|---".repeat(N));
    for row in rows {
        let cells = row.map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}

/// A table cell's text, with a line under it for each value and what that means.
pub fn with_choices(text: &str, choices: impl IntoIterator<Item = (String, String)>) -> String {
    let lines = choices.into_iter().map(|(value, meaning)| format!("<br>`{value}`: {meaning}"));
    std::iter::once(text.to_owned()).chain(lines).collect()
}
