//! All that stays the same throughout a loop, worked out before any money is spent.

use std::fs;
use std::path::PathBuf;

use super::channel::Address;
use super::settings::Settings;
use super::snapshot::Workspace;
use super::store::Store;
use super::turn::Agent;
use super::{isolation, prompt};
use crate::error::{Error, Result};
use crate::process::Confinement;
use crate::suite::{Reach, Suite};

pub(super) struct Plan {
    pub settings: Settings,
    pub task: String,
    pub builder: Agent,
    /// One for each of the settings' reviewers.
    pub reviewers: Vec<Agent>,
    pub workspace: Workspace,
    pub reach: Reach,
    pub confinement: Confinement,
    pub address: Address,
    pub store: Store,
}

impl Plan {
    /// The plan for loop number `id`. Its folders are made only once the settings have proved sound.
    pub(super) fn new(suite: &Suite, settings: Settings, id: u32) -> Result<Self> {
        settings.validate()?;
        let missing = || Error::Usage("the loop needs a workspace; add --workspace DIR, the builder's folder".into());
        let root = settings.workspace.clone().ok_or_else(missing)?;
        let (builder, reviewers) = agents(&settings)?;
        let (suite_root, reach) = (isolation::resolved(&suite.root), suite.reach());
        let store = Store::new(&suite_root, id);
        let mut confinement = isolation::confinement(&suite_root, &reach, &root, &settings)?;
        for folder in [&root, &reach.out, &store.shared(), &store.notes()] {
            fs::create_dir_all(folder).map_err(Error::write(folder))?;
        }
        // The work of earlier loops is no material for this one.
        confinement.hidden.push(Store::all(&suite_root));
        confinement.read_only.push(store.shared());
        confinement.writable.push(store.notes());
        Ok(Self {
            task: prompt::task(suite, settings.task.as_deref())?,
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

/// The builder and the reviewers. A limit on cost needs a cost from each of them, under each of its models.
fn agents(settings: &Settings) -> Result<(Agent, Vec<Agent>)> {
    let role = "the loop (--agent or --agent-command)";
    let builder = Agent::new(role, settings.agent.as_deref(), settings.agent_command.as_deref(), settings)?;
    let reviewer =
        |of: &super::settings::Reviewer| Agent::new("a reviewer", of.agent.as_deref(), of.command.as_deref(), settings);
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
