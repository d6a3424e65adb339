//! Finds literal secrets in an agent's settings, so that they are never copied or shown.

mod scan;
mod signs;

use crate::syntax::Span;
use crate::syntax::tree::Node;
use scan::scan;
use signs::{is_literal, looks_random, names_a_secret, without_scheme};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub span: Span,
    /// The environment variable that stands in for it.
    pub variable: String,
}

/// The secrets in the given parts of a file, in order. `tree` adds those that only the structure
/// shows, such as a password with spaces.
pub fn find(text: &str, parts: &[Span], tree: Option<&Node>) -> Vec<Secret> {
    let mut found = Vec::new();
    for part in parts {
        scan(text, part.clone(), &mut found);
    }
    if let Some(tree) = tree {
        find_in_tree(text, parts, tree, false, &mut found);
    }
    merged(found)
}

/// `found` in order, with those that overlap made one.
pub fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| (secret.span.start, usize::MAX - secret.span.end));
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        kept.span.end = kept.span.end.max(if overlaps { next.span.end } else { 0 });
        overlaps
    });
    found
}

/// The secrets anywhere in a text.
pub fn find_in(text: &str) -> Vec<Secret> {
    find(text, std::slice::from_ref(&(0..text.len())), None)
}

/// The text of each of `secrets`, which were found in `text`.
pub fn literals(text: &str, secrets: &[Secret]) -> Vec<String> {
    secrets.iter().map(|secret| text[secret.span.clone()].to_owned()).collect()
}

/// Whether the value of a server's environment variable, header or URL is, or holds, a secret.
pub fn in_setting(name: &str, value: &str) -> bool {
    (names_a_secret(name, true) && is_literal(without_scheme(value)))
        || !find_in(value).is_empty()
        || (!value.starts_with(['/', '~', '.'])
            && value.split(['/', '?', '=', '&']).any(|word| looks_random(word, 32)))
}

/// A name for an environment variable, made from `words`.
pub fn variable_name(words: &str) -> String {
    let name = words.trim_start_matches('-').replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let lead = if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
    format!("{lead}{}", name.to_ascii_uppercase())
}

fn find_in_tree(
    text: &str,
    parts: &[Span],
    node: &Node,
    is_setting: bool,
    found: &mut Vec<Secret>,
) {
    for item in node.items() {
        find_in_tree(text, parts, item, false, found);
    }
    for entry in node.entries() {
        let (key, span) = (entry.key.as_str(), &entry.value.span);
        if key == "env_http_headers" {
            // Its values are names of variables.
            let (start, end) = (entry.key_span.start, entry.value.end());
            found.retain(|secret| !(start..end).contains(&secret.span.start));
            continue;
        }
        let Some(value) = entry.value.text() else {
            let holds_settings = matches!(key, "env" | "headers" | "http_headers");
            find_in_tree(text, parts, &entry.value, holds_settings, found);
            continue;
        };
        let whole = (names_a_secret(key, is_setting) && is_literal(without_scheme(value)))
            || ((is_setting || key == "url")
                && in_setting(key, value)
                && find_in(value).is_empty());
        if whole && parts.iter().any(|part| part.contains(&span.start)) {
            let written = &text[span.clone()];
            let padding = ['"', '\'', ' ', '\n'];
            let inner = without_scheme(written.trim_start_matches(padding));
            let start = span.end - inner.len();
            let span = start..start + inner.trim_end_matches(padding).len();
            found.push(Secret { span, variable: variable_name(key) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(text: &str) -> String {
        let hide = |text: String, secret: Secret| {
            crate::syntax::replaced(&text, secret.span, &format!("${}", secret.variable))
        };
        find_in(text).into_iter().rev().fold(text.to_owned(), hide)
    }

    #[test]
    fn secrets_give_way_to_variables() {
        for (text, expected) in [
            ("API_KEY: abc123 # why", "API_KEY: $API_KEY # why"),
            ("\"db-password\" = 'two words'", "\"db-password\" = '$DB_PASSWORD'"),
            ("Authorization: Bearer abcdef", "Authorization: Bearer $AUTHORIZATION"),
            ("args = [\"--token\", \"abc123\"]", "args = [\"--token\", \"$TOKEN\"]"),
            ("- --api-key\n  - abc123\n", "- --api-key\n  - $API_KEY\n"),
            ("postgres://app:pw@db/x", "postgres://app:$PASSWORD@db/x"),
            ("https://x.test/?key=abc123&v=2", "https://x.test/?key=$KEY&v=2"),
            ("API_KEY_PROD=abc123 PGPASS=abc123", "API_KEY_PROD=$API_KEY_PROD PGPASS=$PGPASS"),
            ("${TOKEN:-abc123}", "${TOKEN:-$TOKEN}"),
            ("Server=x;Pwd=abc123;", "Server=x;Pwd=$PWD;"),
            ("https://0123456789abcdef0123@x.test/1", "https://$TOKEN@x.test/1"),
            (
                "curl -u me:abc https://hooks.x.test/T/B/aaaaBBBBccccDDDD1111",
                "curl -u me:$PASSWORD https://hooks.x.test/T/B/$TOKEN",
            ),
            ("# was ghp_0123456789abcdefghij", "# was $TOKEN"),
        ] {
            assert_eq!(redacted(text), expected);
        }
    }

    #[test]
    fn a_servers_setting_is_judged_by_its_whole_value() {
        for value in ["/K7abcdEFGH/xyz", "-abc123", "$ecret!"] {
            assert!(in_setting("key", value), "{value}");
        }
        for value in ["/run/secrets/key", "~/.ssh/Key", "$KEY", "${KEY}", "<your key>"] {
            assert!(!in_setting("key", value), "{value}");
        }
    }

    #[test]
    fn ordinary_settings_stay() {
        for text in [
            "max_tokens: 4096",
            "key: value",
            "AUTH_MODE=oauth TOKEN_FILE=token.txt docker run -u 1000:1000",
            "TOKEN: ${TOKEN}",
            "Authorization: \"Bearer ${TOKEN}\"",
            "bearer_token_env_var = \"DOCS_TOKEN\"",
            "GOOGLE_APPLICATION_CREDENTIALS: /etc/creds.json",
            "# Uses Bearer authentication and a token from the vault",
            "url: http://localhost:3000/mcp",
        ] {
            assert_eq!(redacted(text), text);
        }
    }
}
