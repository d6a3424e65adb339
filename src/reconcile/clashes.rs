//! Two agents with one name, or two files with one path.

use super::Settled;
use crate::report::{Action, Diagnostic};
use std::collections::HashMap;
use std::hash::Hash;

/// Fails every agent that the run is about and that clashes with another.
pub(super) fn check(settled: &mut [Settled]) {
    let mut errors = Vec::new();
    let claims = || {
        settled
            .iter()
            .enumerate()
            .flat_map(|(index, agent)| agent.claims.iter().map(move |claim| (index, claim)))
    };
    for group in repeated(
        claims()
            .map(|(index, (harness, name, path))| ((harness, name), (index, harness, name, path))),
    ) {
        let (_, harness, name, _) = group[0];
        // A file that is only planned is named by its source.
        let file = |&(index, _, _, path): &(usize, _, _, &String)| match &settled[index].report {
            Some(report) if report.action == Action::Created => report.source.clone(),
            _ => path.clone(),
        };
        let files: Vec<_> = group.iter().map(file).collect();
        let message = format!(
            "it shares the name `{name}` with {}, and {harness} would load only one",
            files[1..].join(" and ")
        );
        errors.push((
            group.iter().map(|claim| claim.0).collect(),
            Diagnostic::error("duplicate-name", &files[0], message)
                .help("rename one of the agents"),
        ));
    }
    for group in
        repeated(claims().map(|(index, (_, _, path))| (path.to_lowercase(), (index, path))))
    {
        let is_new = |&(index, _): &(usize, _)| {
            settled[index].report.as_ref().is_some_and(|report| {
                report.action == Action::Created
                    && report.target.to_lowercase() == group[0].1.to_lowercase()
            })
        };
        if group.iter().any(is_new) {
            let source = |&(index, path): &(usize, &String)| {
                settled[index].report.as_ref().map_or(path, |report| &report.source).clone()
            };
            let files: Vec<_> = group.iter().map(source).collect();
            let message = format!(
                "it and {} would both be written to {}, letter case aside",
                files[1..].join(" and "),
                group[0].1
            );
            errors.push((
                group.iter().map(|claim| claim.0).collect::<Vec<_>>(),
                Diagnostic::error("duplicate-path", &files[0], message)
                    .help("rename one of the files"),
            ));
        }
    }
    // A clash is told once, and of the sources where it is theirs.
    errors.sort_by_cached_key(|(indexes, error)| {
        let is_source = |&index: &usize| {
            settled[index].report.as_ref().is_some_and(|report| report.source == error.path)
        };
        (!indexes.iter().any(is_source), error.path.clone(), error.code, error.message.clone())
    });
    for (indexes, error) in errors {
        let is_open = |&index: &usize| {
            settled[index].report.as_ref().is_some_and(|report| report.action != Action::Failed)
        };
        let open: Vec<usize> = indexes.into_iter().filter(is_open).collect();
        open.iter().for_each(|&index| settled[index].fail(Action::Failed));
        if let Some(&first) = open.first() {
            settled[first].diagnostics.push(error);
        }
    }
}

/// The groups of values whose key comes more than once.
fn repeated<K: Eq + Hash, V: Copy>(pairs: impl Iterator<Item = (K, V)>) -> Vec<Vec<V>> {
    let (mut firsts, mut groups) = (HashMap::new(), Vec::<Vec<V>>::new());
    for (key, value) in pairs {
        let mut is_first = false;
        let (first, group) = firsts.entry(key).or_insert_with(|| {
            is_first = true;
            (value, None)
        });
        if !is_first {
            let group = *group.get_or_insert_with(|| {
                groups.push(vec![*first]);
                groups.len() - 1
            });
            groups[group].push(value);
        }
    }
    groups
}
