//! Picks one file for each agent where a project has agents in both harnesses.

use super::super::Run;
use super::super::pairing::Opened;
use crate::agent::{Harness, loose_name};
use crate::report::{Diagnostic, Severity};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

/// The file that stands for an agent, and its twin if it has one.
pub(super) struct Chosen<'r> {
    pub source: Opened<'r>,
    pub twin: Option<Opened<'r>>,
}

impl<'r> Run<'r> {
    /// A source stands for its twin. Of two files that are kept by hand, Claude Code's counts.
    pub(super) fn each_agent_once(&'r self, notes: &mut Vec<Diagnostic>) -> Vec<Chosen<'r>> {
        let [claude, codex] = Harness::BOTH.map(|harness| -> Vec<_> {
            let files = self.side(harness).files.par_iter().with_min_len(4);
            files.filter(|file| file.is_wanted()).map(|file| self.open(harness, file)).collect()
        });
        let name = |one: &Opened| one.loaded().map(|l| loose_name(&l.linked.document.agent.name));
        let (mut passed_over, mut source_of) = (HashSet::new(), HashMap::new());
        for (own, others) in [(&codex, &claude), (&claude, &codex)] {
            let kept = || others.iter().filter(|other| !passed_over.contains(&other.file.shown));
            let by_path: HashMap<_, _> = kept().map(|o| (o.file.link_path.as_str(), o)).collect();
            let by_name: HashMap<_, _> = kept().filter_map(|o| Some((name(o)?, o))).collect();
            for one in own {
                let linked = one.link_source().and_then(|path| by_path.get(path));
                let namesake = name(one).and_then(|name| by_name.get(&name));
                let source = linked.into_iter().chain(namesake).find(|s| self.is_twin_of(one, s));
                match (source, namesake) {
                    (Some(source), _) => {
                        source_of.insert(one.file.shown.clone(), source.file.shown.clone());
                    }
                    (None, Some(other)) if other.link_source().is_none() => {
                        let message =
                            format!("passed over for {}, which has its name", other.file.shown);
                        let note = Diagnostic::new(
                            Severity::Note,
                            "kept-by-hand",
                            &one.file.shown,
                            message,
                        );
                        notes.push(note.help("pass --from to take the agents of one harness"));
                    }
                    (None, Some(_)) if one.link_source().is_some() => {}
                    _ => continue,
                }
                passed_over.insert(one.file.shown.clone());
            }
        }
        let (others, sources): (Vec<_>, Vec<_>) =
            claude.into_iter().chain(codex).partition(|one| passed_over.contains(&one.file.shown));
        let mut twins: HashMap<_, _> = (others.into_iter())
            .filter_map(|twin| Some((source_of.remove(&twin.file.shown)?, twin)))
            .collect();
        let with_twin =
            |source: Opened<'r>| Chosen { twin: twins.remove(&source.file.shown), source };
        sources.into_iter().map(with_twin).collect()
    }
}
