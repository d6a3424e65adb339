//! The checks of a Claude Code agent file.

mod access;
mod extensions;
mod keys;
mod loading;
mod mend;
mod tools;
mod values;

use super::Rule;
use super::fault::Faults;
use super::file::{Parsed, Source};

pub(super) const RULES: &[&[Rule]] =
    &[loading::RULES, keys::RULES, values::RULES, tools::RULES, access::RULES, extensions::RULES];

pub(super) fn check(source: Source, faults: &mut Faults) -> Option<Parsed> {
    let parsed = loading::check(source, faults)?;
    let tree = &parsed.tree;
    keys::check(source, tree, faults);
    values::check(source, tree, faults);
    tools::check(source, tree, faults);
    access::check(source, tree, faults);
    extensions::check(source, tree, faults);
    Some(parsed)
}
