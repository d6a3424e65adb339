//! Finds literal secrets in an agent's settings, so that they are never copied or shown.

use crate::syntax::Span;
use crate::syntax::tree::Node;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub span: Span,
    /// The environment variable that stands in for it.
    pub variable: String,
}

/// How well-known credentials begin.
const TOKEN_PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "eyJ",
    "hf_",
    "npm_",
    "pypi-",
    "ntn_",
    "lin_api_",
    "sbp_",
    "figd_",
    "tvly-",
    "ctx7sk-",
    "sntrys_",
    "dop_v1_",
];

/// How the names of credentials end, in lower case.
const SECRET_ENDINGS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "accesskey",
    "secretkey",
    "privatekey",
    "_key",
    "-key",
    "_pat",
    "_pass",
    "_pwd",
    "_auth",
    "-auth",
];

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

/// Whether the value of a server's environment variable, header or URL is, or holds, a secret.
pub fn in_setting(name: &str, value: &str) -> bool {
    (is_secret_name(name) && is_literal(without_scheme(value)))
        || !find_in(value).is_empty()
        || (!value.starts_with(['/', '~', '.'])
            && value.split(['/', '?', '=', '&']).any(looks_random))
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
            let names: Vec<_> = entry.value.text_spans();
            found.retain(|secret| !names.iter().any(|name| name.contains(&secret.span.start)));
            continue;
        }
        let Some(value) = entry.value.text() else {
            let holds_settings = matches!(key, "env" | "headers" | "http_headers");
            find_in_tree(text, parts, &entry.value, holds_settings, found);
            continue;
        };
        let whole = (is_secret_name(key) && is_literal(without_scheme(value)))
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

fn scan(text: &str, part: Span, found: &mut Vec<Secret>) {
    let is_word = |b: &u8| b.is_ascii_alphanumeric() || b"_-.".contains(b);
    let (text, mut at) = (&text[..part.end], part.start);
    while let Some(skip) = text.as_bytes()[at..].iter().position(is_word) {
        let start = at + skip;
        at = text.as_bytes()[start..]
            .iter()
            .position(|b| !is_word(b))
            .map_or(text.len(), |n| start + n);
        let (word, rest) = (&text[start..at], &text[at..]);
        let (span, name) = if is_token(word) {
            (Some(0..0), "TOKEN")
        } else if word == "Bearer" && rest.starts_with(' ') {
            (
                value_at(rest, 1, None)
                    .filter(|span| !rest[span.clone()].chars().all(char::is_alphabetic)),
                "TOKEN",
            )
        } else if rest.starts_with("://") {
            (url_password(rest), "PASSWORD")
        } else if is_secret_name(word) || (word == "key" && text[..start].ends_with(['?', '&'])) {
            (assigned_value(word, rest), word)
        } else {
            continue;
        };
        if let Some(span) = span {
            let span = if span.is_empty() { start..at } else { at + span.start..at + span.end };
            at = span.end;
            found.push(Secret { span, variable: variable_name(name) });
        }
    }
}

/// The value after `name:`, `name =` or `--name`, in text or in a list of arguments.
fn assigned_value(name: &str, rest: &str) -> Option<Span> {
    let after_name = rest.trim_start_matches(['"', '\'']).trim_start_matches(' ');
    let value = match after_name.strip_prefix([':', '=']) {
        Some(value) => value.trim_start_matches(' '),
        None if name.starts_with("--") => {
            let next = after_name.trim_start_matches([',', ' ', '\n']);
            next.strip_prefix("- ").unwrap_or(next)
        }
        None => return None,
    };
    let unescaped = value.strip_prefix('\\').unwrap_or(value);
    let quote = unescaped.chars().next().filter(|c| matches!(c, '"' | '\''));
    let value = if quote.is_some() { &unescaped[1..] } else { value };
    value_at(rest, rest.len() - without_scheme(value).len(), quote)
}

fn value_at(text: &str, start: usize, quote: Option<char>) -> Option<Span> {
    let ends = |c: char| match quote {
        Some(quote) => c == quote || c == '\n',
        None => c.is_whitespace() || "\"',&;)]}".contains(c),
    };
    if is_reference(&text[start..]) {
        return None;
    }
    let value = text[start..].split(ends).next()?.trim_end_matches('\\');
    is_literal(value).then_some(start..start + value.len())
}

fn url_password(rest: &str) -> Option<Span> {
    let authority =
        rest["://".len()..].split(|c: char| c.is_whitespace() || "/\"'".contains(c)).next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = "://".len() + user.len() + 1;
    (!password.is_empty() && !password.starts_with('$')).then_some(start..start + password.len())
}

fn without_scheme(value: &str) -> &str {
    ["Bearer ", "Basic ", "Token ", "bearer ", "token "]
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme))
        .unwrap_or(value)
}

fn is_secret_name(name: &str) -> bool {
    let ends_with = |ending: &&str| {
        let tail = name.len().checked_sub(ending.len()).map(|at| &name.as_bytes()[at..]);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(ending.as_bytes()))
    };
    SECRET_ENDINGS.iter().any(ends_with)
}

/// Whether a value begins as a variable, a placeholder, a path, a flag or a nested value does.
fn is_reference(value: &str) -> bool {
    value.starts_with(['$', '{', '[', '<', '|', '>', '/', '~', '-', '`']) || value.starts_with("./")
}

fn is_literal(value: &str) -> bool {
    let is_switch = ["true", "false", "null", "none", "required", "optional"].contains(&value);
    value.len() >= 4 && !is_switch && !is_reference(value)
}

fn is_token(word: &str) -> bool {
    word.len() >= 16
        && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        && (word.len() >= 32
            || word.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()))
}

fn looks_random(word: &str) -> bool {
    word.len() >= 32
        && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"+_-".contains(&b))
        && word.bytes().filter(u8::is_ascii_digit).count() >= 3
        && word.bytes().filter(|b| b"_-".contains(b)).count() <= 4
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
            ("# was ghp_0123456789abcdefghij", "# was $TOKEN"),
        ] {
            assert_eq!(redacted(text), expected);
        }
    }

    #[test]
    fn ordinary_settings_stay() {
        for text in [
            "max_tokens: 4096",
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
