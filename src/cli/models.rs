//! `agentgen models`

use super::{Exit, Ran, Session};
use crate::report::terminal::{BOLD, paint, row, safe};
use anstyle::Style;

pub fn run(session: &Session) -> Ran {
    let tiers = &session.config.models.tiers;
    if session.ui.is_json() {
        session.ui.json(&serde_json::json!({"version": 1, "tiers": tiers}));
        return Ok(Exit::Done);
    }
    let columns = |tier: &str, claude: &str, codex: &str| {
        format!("{tier:9} {:12} {:14} ", safe(claude), safe(codex))
    };
    let mut text =
        paint(BOLD, columns("Tier", "Claude Code", "Codex") + "Also read as this tier\n");
    for (tier, models) in tiers.iter().rev() {
        text += &row(
            &columns(tier.name(), &models.claude, &models.codex),
            Style::new(),
            38,
            &models.also.join(", "),
        );
    }
    session.ui.out(&text);
    session.ui.hint("Change a tier under [models.TIER] in agentgen.toml.");
    Ok(Exit::Done)
}
