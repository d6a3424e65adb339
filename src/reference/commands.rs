//! `docs/commands.md`

use super::markdown::{code, code_list, table, with_choices};
use crate::cli::visible_commands;
use clap::{Arg, Command};

pub fn page() -> String {
    let commands = visible_commands();
    let (root, commands) = commands.split_first().unwrap();
    let index = commands.iter().map(|command| {
        let link = format!("[`{}`](#{})", name(command), name(command).replace(' ', "-"));
        [link, about(command)]
    });
    let mut page = "# Commands\n\n`agentgen COMMAND --help` prints the same text.\n".to_owned();
    page += &table(["Command", "What it does"], index);
    page += &after_help(root);
    page += "\n## Options of every command\n";
    page += &arguments(root, Arg::is_global_set);
    for command in commands {
        let usage = command.clone().render_usage().to_string();
        let usage = usage.trim_start_matches("Usage: ");
        page +=
            &format!("\n## {}\n\n{}.\n\n```text\n{usage}\n```\n", name(command), about(command));
        page += &arguments(command, |arg| !arg.is_global_set() && arg.get_id() != "help");
        page += &after_help(command);
    }
    page
}

fn name(command: &Command) -> &str {
    command.get_bin_name().unwrap().trim_start_matches("agentgen ")
}

fn about(command: &Command) -> String {
    command.get_about().expect("every command is described").to_string()
}

fn after_help(command: &Command) -> String {
    let Some(text) = command.get_after_help().map(ToString::to_string) else {
        return String::new();
    };
    // Examples are indented, and must keep their lines.
    if text.contains("\n  ") { format!("\n```text\n{text}\n```\n") } else { format!("\n{text}\n") }
}

fn arguments(command: &Command, is_wanted: fn(&Arg) -> bool) -> String {
    let wanted = command.get_arguments().filter(|arg| !arg.is_hide_set() && is_wanted(arg));
    let rows: Vec<_> = wanted.map(|arg| [spelling(arg), meaning(arg)]).collect();
    if rows.is_empty() { String::new() } else { table(["Argument", "Meaning"], rows) }
}

fn spelling(arg: &Arg) -> String {
    match (arg.get_short(), arg.get_long()) {
        (Some(short), Some(_)) => format!("`-{short}`, `{arg}`"),
        _ => code(arg),
    }
}

fn meaning(arg: &Arg) -> String {
    let mut text = format!("{}.", arg.get_help().expect("every argument is described"));
    if !arg.get_action().takes_values() {
        return text;
    }
    if let [default] = arg.get_default_values() {
        text += &format!(" Default: `{}`.", default.display());
    }
    let mut values = arg.get_possible_values();
    values.retain(|value| !value.is_hide_set() && !arg.is_hide_possible_values_set());
    let explained = values
        .iter()
        .map(|value| Some((value.get_name().to_owned(), value.get_help()?.to_string())));
    match explained.collect::<Option<Vec<_>>>() {
        Some(choices) => with_choices(&text, choices),
        None => format!("{text} One of {}.", code_list(values.iter().map(|it| it.get_name()))),
    }
}
