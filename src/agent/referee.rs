//! The loop's own view of the suite: it runs every check, and knows from hashes in memory whether the suite is untouched.

use std::path::Path;

use super::plan::Plan;
use super::prompt::{self, Feedback};
use crate::error::Result;
use crate::render::Studio;
use crate::result::Verdict;
use crate::result::run::{Gate, GateKind, Run, RunKind};
use crate::suite::{self, CheckOptions, HoldoutOptions, Seal, SelftestOptions, Suite};
use crate::{Error, files, report};

pub(super) struct Referee<'a> {
    plan: &'a Plan,
    suite: Suite,
    studio: Studio,
    seal: Seal,
    /// The first changes that were seen. Undoing them does not undo that.
    changes: Vec<String>,
    checks: u32,
}

impl<'a> Referee<'a> {
    /// Opens the suite anew, to have its paths from the working folder. Its converters and command gates are confined
    /// like the builder, whose code they run.
    pub(super) fn new(plan: &'a Plan, seal: Seal) -> Result<Self> {
        let mut suite = Suite::open(&plan.address.suite)?;
        suite.confinement = Some(plan.confinement.clone());
        Ok(Self { plan, suite, studio: Studio::default(), seal, changes: Vec::new(), checks: 0 })
    }

    /// What has changed in the suite since the loop began, if anything has.
    pub(super) fn tampering(&mut self) -> Option<String> {
        if self.changes.is_empty() {
            self.changes = self.seal.changes();
        }
        (!self.changes.is_empty()).then(|| self.changes.join("; "))
    }

    pub(super) fn check(&mut self, cases: Vec<String>) -> Result<Run> {
        if let Some(changes) = self.tampering() {
            return Err(Error::Usage(format!("the suite has changed ({changes}), so nothing counts any more; stop")));
        }
        self.checks += 1;
        if let Some(run) = self.refuse_links()? {
            return Ok(run);
        }
        suite::check(
            &self.suite,
            &self.studio,
            &CheckOptions { cases, record: true, ..CheckOptions::default() },
            &|_, _| (),
        )
    }

    /// The number of checks since this was last asked.
    pub(super) fn take_count(&mut self) -> u32 {
        std::mem::take(&mut self.checks)
    }

    pub(super) fn selftest(&self) -> Result<Run> {
        suite::selftest(&self.suite, &self.studio, &SelftestOptions::default(), &|_, _| ())
    }

    pub(super) fn holdout(&self) -> Result<Option<Run>> {
        let look = || suite::holdout(&self.suite, &self.studio, &HoldoutOptions::default(), &|_, _| ());
        self.suite.has_holdout().then(look).transpose()
    }

    /// The builder can link to what it cannot read, and the check, which is not confined, would follow the link.
    fn refuse_links(&self) -> Result<Option<Run>> {
        let (links, is_hidden) = (self.plan.workspace.links()?, self.plan.confinement.hides());
        Ok(links.iter().find(|(_, target)| is_hidden(target)).map(|(link, _)| {
            let message = format!("{} is a link to what the builder may not read; remove it", link.display());
            let gate = Gate { name: "links".into(), ..Gate::new(GateKind::Command, Verdict::Fail, message) };
            Run::new(RunKind::Check, Vec::new(), vec![gate])
        }))
    }
}

/// What the builder is told of `run`. Its pictures are copied into `folder`, where the next check leaves them alone.
pub(super) fn feedback(run: &Run, folder: &Path) -> Result<Feedback> {
    let keep = |(number, picture): (u32, &Path)| {
        let copy = folder.join(format!("cause-{number}.png"));
        files::write(&copy, files::read(picture)?).map(|()| copy)
    };
    let pictures = (1..).zip(prompt::pictures(run)).map(keep).collect::<Result<_>>()?;
    Ok(Feedback { check: report::run::brief(run).join("\n"), pictures })
}
