//! Everything that stays the same throughout a loop. It is worked out and validated before any money is spent.

use std::fs;
use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_system::process::Confinement;

use super::settings::{Reviewer, Settings};
use super::store::Store;
use crate::agent::instructions;
use crate::agent::runner::Agent;
use crate::agent::served_check::Address;
use crate::agent::workspace::{Workspace, isolation, resolved};
use crate::suite::{AccessPolicy, Suite};

pub(super) struct Plan {
    pub settings: Settings,
    pub task: String,
    pub builder: Agent,
    /// One for each of the settings' reviewers.
    pub reviewers: Vec<Agent>,
    pub workspace: Workspace,
    pub reach: AccessPolicy,
    pub confinement: Confinement,
    pub address: Address,
    pub store: Store,
}

impl Plan {
    /// The plan for loop number `id`. Its folders are made only after the settings have been validated.
    pub(super) fn new(suite: &Suite, settings: Settings, id: u32) -> Result<Self> {
        settings.validate()?;
        let missing = || Error::Usage("the loop needs a workspace; add --workspace DIR, the builder's folder".into());
        let root = settings.workspace.clone().ok_or_else(missing)?;
        let (builder, reviewers) = agents(&settings)?;
        let (suite_root, reach) = (resolved(&suite.root), AccessPolicy::of(suite));
        let store = Store::new(&suite_root, id);
        let mut confinement = isolation::confinement(&suite_root, &reach, &root, &settings.isolation_overrides())?;
        for folder in [&root, &reach.out, &store.shared(), &store.notes()] {
            fs::create_dir_all(folder).map_err(Error::write(folder))?;
        }
        // The builder must not copy from the snapshots of earlier loops.
        confinement.hidden.push(Store::all(&suite_root));
        confinement.read_only.push(store.shared());
        confinement.writable.push(store.notes());
        Ok(Self {
            task: instructions::task(suite, settings.task.as_deref())?,
            workspace: store.workspace(&root, &reach),
            address: Address { suite: suite_root, workspace: root, answers: store.shared().join("answers") },
            settings,
            builder,
            reviewers,
            reach,
            confinement,
            store,
        })
    }

    /// The folders outside the workspace that the builder is meant to read.
    pub(super) fn folders(&self) -> Vec<PathBuf> {
        let all = self.reach.materials.iter().chain([&self.reach.out]).cloned().chain([self.store.shared()]);
        all.filter(|folder| folder.is_dir() && !folder.starts_with(&self.workspace.root)).collect()
    }
}

/// The builder and the reviewers. With a cost limit, each must have a known cost for every model that it may use.
fn agents(settings: &Settings) -> Result<(Agent, Vec<Agent>)> {
    let agent = |role, preset: &Option<String>, line: &Option<String>| {
        Agent::new(role, preset.as_deref(), line.as_deref(), &settings.agents, &settings.prices)
    };
    let builder = agent("the loop (--agent or --agent-command)", &settings.agent, &settings.agent_command)?;
    let reviewer = |of: &Reviewer| agent("a reviewer", &of.agent, &of.command);
    let reviewers = settings.reviewers.iter().map(reviewer).collect::<Result<Vec<_>>>()?;

    let building = (0..=settings.escalate.len()).map(|level| (&builder, settings.model_at(level)));
    let reviewing = reviewers.iter().zip(settings.reviewers.iter().map(|reviewer| reviewer.model.as_deref()));
    let unpriced = building.chain(reviewing).find(|(agent, model)| !agent.has_cost(*model));
    if let Some((agent, model)) = unpriced.filter(|_| settings.max_cost.is_some()) {
        return Err(Error::Usage(format!(
            "the cost limit cannot be kept, because the cost of {} is not known; if it reports tokens give --price, and \
             otherwise use --max-time",
            model.unwrap_or(&agent.name)
        )));
    }
    Ok((builder, reviewers))
}
