//! Every format that `--from` and `--to` can name.

use super::team::{Reader, Writer};
use super::{claude, claude_json, claude_plugin, omnicore};
use crate::agent::Harness;
use clap::builder::PossibleValue;
use std::fmt;

const FORMATS: &[Format] =
    &[CLAUDE, CODEX, claude_json::FORMAT, claude_plugin::FORMAT, omnicore::FORMAT];

const CLAUDE: Format = Format {
    name: "claude",
    about: "Claude Code: Markdown in .claude/agents",
    harness: Some(Harness::Claude),
    reader: None,
    writer: Some(&claude::container::FILES),
};

const CODEX: Format = Format {
    name: "codex",
    about: "Codex: TOML in .codex/agents",
    harness: Some(Harness::Codex),
    reader: None,
    writer: None,
};

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    /// One line for `--help`.
    pub about: &'static str,
    /// Set for the two formats whose files are linked and synced.
    pub harness: Option<Harness>,
    /// Without this or a harness, the format is export only.
    pub reader: Option<&'static Reader>,
    /// Writes the agents that get no twin.
    pub writer: Option<&'static Writer>,
}

impl Format {
    pub fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().copied()
    }

    pub fn is_readable(self) -> bool {
        self.harness.is_some() || self.reader.is_some()
    }
}

impl From<Harness> for Format {
    fn from(harness: Harness) -> Self {
        [CLAUDE, CODEX][harness as usize]
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        FORMATS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.about))
    }
}
