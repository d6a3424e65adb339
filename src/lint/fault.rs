//! What a check finds: a finding, what the harness does about it, and the edit that mends it.

use super::rule::rules;
use crate::report::lint::{Safety, Verdict};
use crate::report::{Finding, Severity};
use crate::syntax::Span;
use std::borrow::Cow;

rules! {
    /// A key is not one that the harness knows.
    ///
    /// Codex drops the whole file. `--fix` turns a key that belongs to another tool, such as
    /// `color`, into a comment.
    ///
    /// Claude Code ignores the key. That is an error where it was meant as a limit: with
    /// `allowedTools` and no `tools`, the agent has every tool. A slip such as `max_turns` is a
    /// warning, and keys that resemble none of its own are a note.
    ///
    /// `--unsafe-fixes` gives a misspelt key the nearest spelling, so that it takes effect.
    UNKNOWN_FIELD = "unknown-field";
    /// A required key is missing or blank.
    ///
    /// Claude Code needs `name` and `description`. Codex also needs `developer_instructions`, for
    /// which `model_instructions_file` is no substitute. A role that `config.toml` declares needs
    /// only a description, in its table or in its file. The agent is dropped.
    MISSING_FIELD = "missing-field";
    /// A value has a type that makes the harness drop the agent.
    ///
    /// YAML reads `description: [WIP]` as a list and `name: 42` as a number; `--unsafe-fixes`
    /// quotes them. Codex checks every value, even of keys that it then ignores, so
    /// `tools = ["Read"]` and `web_search = false` drop a role.
    WRONG_TYPE = "wrong-type";
    /// The harness does not know the model.
    ///
    /// Both harnesses send an unknown name as it is written, so the agent starts and its first
    /// request can fail. If your provider serves the model, name it under `[models]` in
    /// `agentgen.toml`, or silence this rule.
    UNKNOWN_MODEL = "unknown-model";
    /// The model belongs to the other harness.
    ///
    /// Codex sends `sonnet` or `inherit` to OpenAI as written, and Claude Code sends `gpt-5.5` to
    /// Anthropic. `--fix` removes Codex's `model = "inherit"`. `--unsafe-fixes` writes the model
    /// of the same tier.
    FOREIGN_MODEL = "foreign-model";
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub finding: Finding,
    pub verdict: Verdict,
    pub fix: Option<Fix>,
}

#[derive(Debug, Clone)]
pub struct Fix {
    pub safety: Safety,
    pub span: Span,
    pub with: String,
    /// The file is also saved as UTF-8.
    pub recodes: bool,
}

impl Fix {
    pub fn new(safety: Safety, span: &Span, with: impl Into<String>) -> Self {
        Self { safety, span: span.clone(), with: with.into(), recodes: false }
    }

    /// The one splice that turns `old` into `new`.
    pub fn between(safety: Safety, old: &str, new: &str) -> Self {
        let is_same = |(a, b): &(char, char)| a == b;
        let length = |(c, _): (char, char)| c.len_utf8();
        let start: usize = old.chars().zip(new.chars()).take_while(is_same).map(length).sum();
        let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
        let kept: usize = ends.take_while(is_same).map(length).sum();
        Self::new(safety, &(start..old.len() - kept), &new[start..new.len() - kept])
    }
}

impl Fault {
    /// Its finding, with the flag that mends it named in the help.
    pub fn advertised(&self) -> Finding {
        match (&self.finding.help, &self.fix) {
            (Some(help), Some(fix)) => {
                self.finding.clone().help(format!("{help} (fixable with {})", fix.safety.flag()))
            }
            _ => self.finding.clone(),
        }
    }

    /// The harness does not load the agent.
    pub fn drops(&mut self) -> &mut Self {
        self.verdict = Verdict::Dropped;
        self.is_error_if(true)
    }

    /// The harness lists the agent, but cannot start it.
    pub fn stops_spawn(&mut self) -> &mut Self {
        self.verdict = Verdict::CannotSpawn;
        self.is_error_if(true)
    }

    pub fn is_error_if(&mut self, is_error: bool) -> &mut Self {
        if is_error {
            self.finding.severity = Severity::Error;
        }
        self
    }

    pub fn is_note(&mut self) {
        self.finding.severity = Severity::Note;
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// Offers to replace the marked text, which changes what the agent does.
    pub fn suggest(&mut self, with: Option<impl Into<String>>) -> &mut Self {
        self.fix(with.map(|with| Fix::new(Safety::Unsafe, &self.finding.span, with)))
    }
}

/// The faults of one file.
#[derive(Debug, Default)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    /// Adds a warning, which the caller may go on to make worse.
    pub fn add(
        &mut self,
        code: &'static str,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<Cow<'static, str>>,
    ) -> &mut Fault {
        self.adopt(Finding::warning(code, span.clone(), message).help(help))
    }

    /// Adds a reader's finding.
    pub fn adopt(&mut self, finding: Finding) -> &mut Fault {
        self.0.push_mut(Fault { finding, verdict: Verdict::Loads, fix: None })
    }

    pub fn verdict(&self) -> Verdict {
        self.0.iter().map(|fault| fault.verdict).max().unwrap_or(Verdict::Loads)
    }
}

/// `` `a`, `b` and 3 more``, for a message.
pub fn listed<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let quoted: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    crate::report::terminal::some_of(&Vec::from_iter(quoted.iter().map(String::as_str)), 4)
}
