//! The features, each given the others that it needs.

use std::{path::Path, sync::Arc};

use greenroom_agents::Agents;
use greenroom_buttons::Cards;
use greenroom_characters::Characters;
use greenroom_domain::ports::Embedders;
use greenroom_guards::{HonestyCheck, Probes};
use greenroom_learning::Learning;
use greenroom_ledger::Ledger;
use greenroom_mcp::McpServers;
use greenroom_memory::Memory;
use greenroom_runtime::Troupe;
use greenroom_schedule::Schedules;
use greenroom_shell::Shell;
use greenroom_slash::Slash;
use greenroom_teams::Teams;
use greenroom_tools::{AuditLog, Tools};
use greenroom_turn::{Backstage, Feature};
use greenroom_watch::Watch;

use crate::{logging::recent, personas::Personas};

pub fn troupe(backstage: Arc<dyn Backstage>, embedders: Arc<dyn Embedders>, file: &Path) -> Troupe {
    let stage = || backstage.clone();
    let memory = Arc::new(Memory::new(stage(), embedders));
    let (cards, audit) = (Arc::new(Cards::new(stage())), Arc::new(AuditLog::new(stage())));
    let servers = Arc::new(McpServers::new(stage()));
    let agents = Arc::new(Agents::new(stage(), cards.clone(), audit.clone()));
    let tools = Arc::new(Tools::new(stage(), servers.clone(), cards.clone(), audit.clone()));
    // In the order in which they add to a prompt, stand in for a model, and are offered a command.
    let features: Vec<Arc<dyn Feature>> = vec![
        Arc::new(Characters::new(stage())),
        Arc::new(Learning::new(stage(), memory.clone())),
        memory.clone(),
        Arc::new(Personas::new(stage(), memory, file)),
        Arc::new(Probes::new(stage())),
        // Before the honesty check, whose correction would make a report of a silent heartbeat.
        Arc::new(Schedules::new(stage())),
        Arc::new(HonestyCheck::new(stage())),
        tools.clone(),
        cards.clone(),
        Arc::new(Teams::new(stage())),
        Arc::new(Ledger::new(stage(), cards.clone())),
        agents.clone(),
        Arc::new(Watch::new(stage(), cards)),
        Arc::new(Shell::new(stage(), audit)),
        Arc::new(Slash::new(stage(), file, recent::lines)),
    ];
    let services = vec![Box::new(move || servers.clone().actor()) as _, Box::new(move || agents.clone().actor()) as _];
    Troupe { features, toolbox: tools, services }
}
