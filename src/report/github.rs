//! Diagnostics as workflow commands, which GitHub Actions shows beside the lines.

use super::terminal::safe;
use super::{Diagnostic, Severity};

pub fn render(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(command).collect()
}

fn command(found: &Diagnostic) -> String {
    let level = match found.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut properties = format!("title={}", found.code);
    if !found.path.is_empty() {
        properties +=
            &format!(",file={}", data(&found.path).replace(':', "%3A").replace(',', "%2C"));
    }
    if let Some((line, column)) = found.line.zip(found.column) {
        properties += &format!(",line={line},col={column}");
    }
    let help = found.help.as_ref().map(|help| format!("%0Ahelp: {}", data(help)));
    format!("::{level} {properties}::{}{}\n", data(&found.message), help.unwrap_or_default())
}

/// With no line break left in it, a user's text cannot start a command of its own.
fn data(text: &str) -> String {
    safe(text).replace('%', "%25")
}
