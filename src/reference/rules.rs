//! `docs/rules.md`

use crate::lint::{GROUPS, observed_on};

pub fn page() -> String {
    let mut page = format!(
        "# Lint rules\n\n\
         `agentgen explain CODE` prints the same text. {}\n\
         [Linting agents](lint.md) tells how to fix, silence and raise findings.\n",
        observed_on(),
    );
    for (title, rules) in GROUPS {
        page += &format!("\n## {title}\n");
        for rule in rules.concat() {
            page += &format!("\n### {}\n", rule.code);
            page.extend(rule.paragraphs().map(|text| format!("\n{text}\n")));
        }
    }
    page
}
