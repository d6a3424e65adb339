//! The two output streams. Results go to stdout, and everything else to stderr.

use super::{Common, OutputFormat};
use crate::report::{Diagnostic, Report, Severity, terminal, text};
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use std::io::{self, BufWriter, IsTerminal, Write};

pub struct Ui {
    pub format: OutputFormat,
    pub quiet: bool,
    pub verbose: bool,
    color: ColorChoice,
}

impl Ui {
    pub fn new(common: &Common) -> Self {
        let color = match common.color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { format: common.format, quiet: common.quiet, verbose: common.verbose, color }
    }

    pub fn is_json(&self) -> bool {
        self.format == OutputFormat::Json
    }

    /// Whether questions can be asked.
    pub fn is_interactive(&self) -> bool {
        self.format == OutputFormat::Text && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Whether results are for a person to read, and not for a program.
    pub fn is_for_a_reader(&self) -> bool {
        self.color == ColorChoice::Always || io::stdout().is_terminal()
    }

    /// Whether questions and messages are styled.
    pub fn has_colour(&self) -> bool {
        self.colour_for(&io::stderr()) != ColorChoice::Never
    }

    fn colour_for(&self, stream: &impl anstream::stream::RawStream) -> ColorChoice {
        if self.color == ColorChoice::Auto { AutoStream::choice(stream) } else { self.color }
    }

    /// A styled result.
    pub fn out(&self, text: &str) {
        self.bytes(&self.styled(text, &io::stdout()));
    }

    /// A result that must arrive byte for byte.
    pub fn bytes(&self, bytes: &[u8]) {
        finish(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()));
    }

    pub fn json(&self, value: &impl Serialize) {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from);
        finish(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()));
    }

    /// Anything that is not a result.
    pub fn err(&self, text: &str) {
        let _ = io::stderr().write_all(&self.styled(text, &io::stderr()));
    }

    /// Advice, which `--quiet` and JSON do without.
    pub fn hint(&self, text: &str) {
        if !self.quiet && !self.is_json() {
            self.err(&terminal::paragraph(text));
        }
    }

    /// `text` with its styles, or without, as suits `stream`. It is then written in one call.
    fn styled(&self, text: &str, stream: &impl anstream::stream::RawStream) -> Vec<u8> {
        match self.colour_for(stream) {
            ColorChoice::Never => anstream::adapter::strip_str(text).to_string().into_bytes(),
            _ => text.into(),
        }
    }

    pub fn diagnostics(&self, diagnostics: &[Diagnostic], all: bool) {
        let errors = || {
            diagnostics
                .iter()
                .filter(|found| found.severity == Severity::Error)
                .cloned()
                .collect::<Vec<_>>()
        };
        self.err(&if self.quiet {
            terminal::diagnostics(&errors(), true)
        } else {
            terminal::diagnostics(diagnostics, all || self.verbose)
        });
    }

    /// A report in the chosen format. `aside` keeps it off stdout, which holds another result.
    pub fn report(&self, report: &Report, verb: &str, aside: bool) {
        let print = |text: &str| if aside { self.err(text) } else { self.out(text) };
        match (self.is_json(), aside) {
            (true, false) => return self.json(report),
            (true, true) => return self.err(&format!("{:#}\n", serde_json::json!(report))),
            _ if self.quiet => print(&text::decisions(report, false)),
            _ if report.agents.is_empty() => {}
            _ => print(&text::render(report, verb, self.verbose)),
        }
        self.diagnostics(&report.diagnostics, report.agents.len() == 1);
    }

    pub fn cannot_run(&self, error: Diagnostic) {
        let report = Report { diagnostics: vec![error], ..Report::default() };
        self.diagnostics(&report.diagnostics, true);
        if self.is_json() {
            self.json(&report);
        }
    }

    pub fn progress_bar(&self, files: usize) -> Option<ProgressBar> {
        let style = || ProgressStyle::with_template("{bar:40} {pos}/{len} files").ok();
        let is_worth_it = files > 500 && !self.quiet && io::stderr().is_terminal();
        is_worth_it.then(style)?.map(|style| {
            ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::hidden())
                .with_style(style)
        })
    }
}

/// A closed pipe means that the reader has had enough. Any other failure must not look like success.
fn finish(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        let _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
        std::process::exit(2);
    }
}
