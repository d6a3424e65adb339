//! Agent files in many layouts, with text that is hostile to every syntax involved.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "word", "two words", " ", "\n", "\n\n", "\t", "\r", "\"", "'", "\"\"\"", "'''", "\\", "\\n", "\\\n", "---",
    "\n---\n", ": ", " #", "#", "- ", "{{prompt}}", "{{", "{{!", "}}", "${HOME}", "[a]", "*", "&", "!", "|", ">",
    "%", "@", "`", "no", "1:30", "0x1F", "é", "審", "😀", "\u{0}", "\u{1b}[2J", "\u{7f}", "\u{85}", "\u{a0}",
    "\u{2028}", "\u{feff}", "\n# agentgen 1: from x.md\n#: synced rest=0\n#| a\n", "\n# agentgen limits: no-edit\n",
    "\n[features]\n", "\ntools: Bash\n",
];

/// Text with a letter at either end, so that no reader trims it.
pub fn hostile() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..8).prop_map(|pieces| format!("a{}z", pieces.concat()))
}

/// Text that may also start or end with anything.
pub fn raw() -> impl Strategy<Value = String> {
    (
        prop::collection::vec(select(PIECES), 0..3),
        hostile(),
        prop::collection::vec(select(PIECES), 0..3),
    )
        .prop_map(|(lead, middle, trail)| lead.concat() + &middle + &trail.concat())
}

/// A double-quoted string that both YAML and TOML read as `text`.
pub fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '-' | '\u{7f}'..='\u{a0}' | '\u{2028}' | '\u{feff}' => format!("\\u{:04x}", c as u32),
        _ => json!(c).to_string().strip_prefix('"').unwrap().strip_suffix('"').unwrap().to_owned(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

pub const CLAUDE_KEYS: &[&str] = &[
    "tools: Read,Grep ,  Bash(git diff:*)   # few\n",
    "disallowedTools:\n- WebFetch\n- mcp__mail__send\n",
    "model: 'Sonnet'\n",
    "effort: max\n",
    "color:   red  \n",
    "# A comment, with {{name}} in it.\n\n",
    "metadata:\n  tags: [a, \"b\"]\n  note: |\n    # not a comment\n\n    text\n",
    "skills: [rounding]\n",
    "memory: project\n",
    "permissionMode: dontAsk\n",
    "mcpServers:\n  - docs: {type: http, url: 'http://localhost/'}\n  - books:\n      command: books\n      env:\n        KEY: ${KEY}\n",
    "hooks:\n  Stop:\n    - hooks: [{type: command, command: 'echo \"done\"'}]\n",
];

pub const CODEX_KEYS: &[&str] = &[
    "model   = 'gpt-5.4'  # ours\n",
    "model_reasoning_effort = \"minimal\"\n",
    "sandbox_mode = \"read-only\"\n",
    "approval_policy = \"never\"\n",
    "nickname_candidates = [\n  \"Al\",\n  'Bo',\n]\n",
    "# --- section ---\n\n",
    "features.apps = false\n",
    "mcp_servers.docs = { url = \"http://localhost/\", startup_timeout_sec = 5 }\n",
];

fn keys(all: &'static [&'static str]) -> impl Strategy<Value = String> {
    subsequence(all, 0..=all.len()).prop_shuffle().prop_map(|keys| keys.concat())
}

fn saved(text: String, style: u8) -> String {
    match style {
        0 => text.replace('\n', "\r\n"),
        1 => text.replacen('\n', "\r\n", 3),
        2 => format!("\u{feff}{text}"),
        3 => text.trim_end_matches('\n').into(),
        _ => text,
    }
}

pub fn claude_file() -> impl Strategy<Value = String> {
    let layout = (select(&["", "\n", "\n\n  "][..]), any::<bool>(), 0..8_u8);
    (hostile(), raw(), raw(), keys(CLAUDE_KEYS), layout).prop_map(
        |(name, description, prompt, keys, (gap, first, style))| {
            let texts = format!("name: {}\ndescription: {}\n", quoted(&name), quoted(&description));
            let frontmatter = if first { texts + &keys } else { keys + &texts };
            saved(format!("---\n{frontmatter}---\n{gap}{prompt}\n"), style)
        },
    )
}

pub fn codex_file() -> impl Strategy<Value = String> {
    let string = || {
        (raw(), any::<bool>()).prop_map(|(text, json)| {
            if json { quoted(&text) } else { toml_edit::Value::from(text).to_string() }
        })
    };
    (string(), string(), string(), keys(CODEX_KEYS), any::<bool>(), 0..8_u8).prop_map(
        |(name, description, prompt, keys, first, style)| {
            let prompt = format!("developer_instructions = {prompt}\n");
            let rest = if first { prompt + &keys } else { keys + &prompt };
            saved(format!("name = {name}\ndescription = {description}\n{rest}"), style)
        },
    )
}
