//! The comment that silences rules for one file.

use super::Rule;
use super::fault::Faults;
use super::rule::rules;
use crate::syntax::Span;

rules! {
    /// A comment silences a rule that does not exist.
    ///
    /// `# agentgen ignore: CODE, CODE` on a line of its own, in the frontmatter or anywhere in a
    /// TOML file, silences those rules for the file. `agentgen explain` lists the codes.
    UNKNOWN_RULE = "unknown-rule";
}

const PREFIX: &str = "# agentgen ignore:";

/// The codes that `comments` silence. A reason may follow them, after another `#`.
pub fn ignored(comments: &[(Span, &str)], faults: &mut Faults) -> Vec<&'static str> {
    let mut codes = Vec::new();
    for (span, comment) in comments {
        let list = comment.strip_prefix(PREFIX).and_then(|rest| rest.split('#').next());
        for word in list.unwrap_or_default().split([',', ' ', '\t']).filter(|w| !w.is_empty()) {
            match Rule::find(word) {
                Ok(rule) if codes.contains(&rule.code) => {}
                Ok(rule) => codes.push(rule.code),
                Err(help) => {
                    faults.add(UNKNOWN_RULE, span, format!("`{word}` is not a rule"), help);
                }
            }
        }
    }
    codes
}
