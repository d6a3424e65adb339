//! A rule's code and text. Each is declared beside its check, and the reference is made from them.

use super::{claude, codex, file, names, silence, variables};
use crate::formats::{self, nearest};

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    pub code: &'static str,
    /// A line that sums it up, a blank line, and the explanation.
    pub(super) doc: &'static str,
}

/// Declares `RULES`, with the doc comment of each as its text, and a constant for each code that has
/// a name. Those that are raised outside lint's own checks need none.
macro_rules! rules {
    ($($(#[doc = $doc:literal])+ $($name:ident =)? $code:literal;)+) => {
        $($(pub(in crate::lint) const $name: &str = $code;)?)+
        pub(in crate::lint) const RULES: &[$crate::lint::Rule] =
            &[$($crate::lint::Rule { code: $code, doc: concat!($($doc, "\n"),+) }),+];
    };
}
pub(super) use rules;

/// The rules, under the headings of the reference.
pub const GROUPS: [(&str, &[&[Rule]]); 3] = [
    (
        "Both harnesses",
        &[super::fault::RULES, variables::RULES, names::RULES, file::RULES, silence::RULES],
    ),
    ("Claude Code", claude::RULES),
    ("Codex", codex::RULES),
];

/// The versions that the rules were observed on.
pub fn observed_on() -> String {
    let (claude, codex) = (formats::claude::table::VERSION, formats::codex::table::VERSION);
    format!("The rules describe Claude Code {claude} and Codex {codex}.")
}

impl Rule {
    pub fn all() -> impl Iterator<Item = Self> {
        GROUPS.into_iter().flat_map(|(_, rules)| rules).flat_map(|rules| rules.iter().copied())
    }

    /// The rule with this code, or else advice.
    pub fn find(code: &str) -> Result<Self, String> {
        Self::all().find(|rule| rule.code == code).ok_or_else(|| {
            match nearest(code, Self::all().map(|rule| rule.code)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`agentgen explain` lists the rules".into(),
            }
        })
    }

    /// Its summary and then its explanation, each paragraph on one line.
    pub fn paragraphs(self) -> impl Iterator<Item = String> {
        self.doc.split("\n\n").map(|lines| lines.trim().replace("\n ", " "))
    }

    pub fn summary(self) -> String {
        self.paragraphs().next().unwrap_or_default()
    }

    pub fn explanation(self) -> String {
        self.paragraphs().skip(1).collect::<Vec<_>>().join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_code_has_one_rule_with_an_explanation() {
        let mut seen = std::collections::HashSet::new();
        for rule in Rule::all() {
            assert!(seen.insert(rule.code), "{} is declared twice", rule.code);
            assert!(!rule.explanation().is_empty(), "{}", rule.code);
        }
    }
}
