//! Runs the loop's checks, and detects changes to the suite from hashes that it keeps in memory.

use std::collections::BTreeMap;
use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_engine::RenderContext;
use fidelis_system::files;

use super::plan::Plan;
use super::progress;
use super::state::Feedback;
use crate::agent::instructions;
use crate::agent::workspace::resolved;
use crate::report;
use crate::result::run::{Gate, GateKind, Run, RunKind};
use crate::suite::commands::fix;
use crate::suite::{self, CheckOptions, Coverage, HoldoutOptions, SelftestOptions, Suite, SuiteChecksums};

pub(super) struct Referee<'a> {
    plan: &'a Plan,
    suite: Suite,
    render_context: RenderContext,
    seal: SuiteChecksums,
    /// The first changes to the suite that were seen. They count even if the builder reverts them.
    changes: Vec<String>,
    checks: u32,
    /// The distances that cases may not exceed. Empty unless the loop aims at better.
    pub baseline: BTreeMap<String, f64>,
}

impl<'a> Referee<'a> {
    /// Reopens the suite, so that its paths are shown relative to the workspace. Converters and command gates run the
    /// builder's code, so they are confined like the builder.
    pub(super) fn new(plan: &'a Plan, seal: SuiteChecksums) -> Result<Self> {
        let mut suite = Suite::open(&plan.address.suite)?;
        suite.confinement = Some(plan.confinement.clone());
        Ok(Self {
            plan,
            suite,
            render_context: RenderContext::default(),
            seal,
            changes: Vec::new(),
            checks: 0,
            baseline: BTreeMap::new(),
        })
    }

    /// What has changed in the suite since the loop began, if anything has.
    pub(super) fn tampering(&mut self) -> Option<String> {
        if self.changes.is_empty() {
            self.changes = self.seal.changes();
        }
        (!self.changes.is_empty()).then(|| self.changes.join("; "))
    }

    pub(super) fn check(&mut self, cases: Vec<String>, coverage: Coverage) -> Result<Run> {
        if let Some(changes) = self.tampering() {
            return Err(Error::Usage(format!("the suite has changed ({changes}), so nothing counts any more; stop")));
        }
        self.checks += 1;
        if let Some(run) = self.refuse_links()? {
            return Ok(run);
        }
        // The distances of the baseline are of all views.
        let coverage =
            if self.baseline.is_empty() || coverage == Coverage::DrawAll { coverage } else { Coverage::EveryView };
        let options = CheckOptions { cases, coverage, record: true, ..CheckOptions::default() };
        let mut run = suite::check(&self.suite, &self.render_context, &options, &|_, _| ())?;
        run.gates.extend(progress::worse_cases(&run, &self.baseline));
        Ok(run)
    }

    /// Makes the CSS edits that help, if they are all in the workspace. Returns the distance before and after them.
    pub(super) fn fix(&mut self) -> Result<Option<[f64; 2]>> {
        if self.tampering().is_some() || self.refuse_links()?.is_some() {
            return Ok(None);
        }
        // A candidate that cannot be measured yet is for the check to report.
        let Ok(fixed) = fix::fix(&self.suite, &self.render_context, &CheckOptions::default(), &|_, _| ()) else {
            return Ok(None);
        };
        let is_writable = |file: &Path| resolved(file).starts_with(resolved(&self.plan.workspace.root));
        if fixed.patch.files().len() == 0 || !fixed.patch.files().all(is_writable) {
            return Ok(None);
        }
        fixed.patch.write()?;
        Ok(fixed.distance_before.zip(fixed.run.distance).map(Into::into))
    }

    /// The number of checks since this was last asked.
    pub(super) fn take_count(&mut self) -> u32 {
        std::mem::take(&mut self.checks)
    }

    pub(super) fn selftest(&self) -> Result<Run> {
        suite::selftest(&self.suite, &self.render_context, &SelftestOptions::default(), &|_, _| ())
    }

    pub(super) fn holdout(&self) -> Result<Option<Run>> {
        let look = || suite::holdout(&self.suite, &self.render_context, &HoldoutOptions::default(), &|_, _| ());
        self.suite.has_holdout().then(look).transpose()
    }

    /// A failed run if the workspace links to a hidden file. The check is not confined, so it would follow that link.
    fn refuse_links(&self) -> Result<Option<Run>> {
        let (links, is_hidden) = (self.plan.workspace.links()?, self.plan.confinement.hides());
        Ok(links.iter().find(|(_, target)| is_hidden(target)).map(|(link, _)| {
            let message = format!("{} is a link to what the builder may not read; remove it", link.display());
            let gate = Gate { name: "links".into(), ..Gate::new(GateKind::Command, Verdict::Fail, message) };
            Run::new(RunKind::Check, Vec::new(), vec![gate])
        }))
    }
}

/// The feedback on `run`. Its pictures are copied into `folder`, where the next check does not overwrite them.
pub(super) fn feedback(run: &Run, folder: &Path) -> Result<Feedback> {
    let keep = |(number, picture): (u32, &Path)| {
        let copy = folder.join(format!("cause-{number}.png"));
        files::write(&copy, files::read(picture)?).map(|()| copy)
    };
    let pictures = (1..).zip(instructions::pictures(run)).map(keep).collect::<Result<_>>()?;
    Ok(Feedback { check: report::run::brief(run).join("\n"), pictures })
}
