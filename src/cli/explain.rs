//! `agentgen explain`

use super::{Exit, Ran, Ui, usage_error};
use crate::lint::{GROUPS, Rule, observed_on};
use crate::report::terminal::{BOLD, CYAN, paint, paragraph, row};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Args {
    /// The code in a finding, such as unknown-field; with none, list the rules
    code: Option<String>,
}

pub fn run(ui: &Ui, args: Args) -> Ran {
    let find = |code: String| {
        Rule::find(&code).map_err(|help| usage_error(format!("`{code}` is not a rule")).help(help))
    };
    match (args.code.map(find).transpose()?, ui.is_json()) {
        (Some(rule), true) => ui.json(&as_json(rule)),
        (None, true) => ui.json(&Vec::from_iter(Rule::all().map(as_json))),
        (Some(rule), false) => {
            let text: String =
                rule.paragraphs().map(|text| format!("\n{}", paragraph(&text))).collect();
            ui.out(&format!("{}\n{text}", paint(BOLD, rule.code)));
        }
        (None, false) => {
            ui.out(&GROUPS.map(|(title, rules)| list(title, &rules.concat())).join("\n"))
        }
    }
    ui.hint(&observed_on());
    Ok(Exit::Done)
}

fn as_json(rule: Rule) -> Value {
    json!({"code": rule.code, "summary": rule.summary(), "explanation": rule.explanation()})
}

fn list(title: &str, rules: &[Rule]) -> String {
    let rows: String = rules.iter().map(|rule| row(rule.code, CYAN, 26, &rule.summary())).collect();
    format!("{}\n{rows}", paint(BOLD, title))
}
