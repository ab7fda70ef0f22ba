//! The few views of a sweep that stand for all: the first, the middle and the last width.

use fidelis_core::numbers::ends_and_middle;
use fidelis_core::result::{Verdict, View};

use super::plan::Job;
use super::shortcuts::Depth;
use crate::options::Options;

/// Up to this many views are all drawn and examined: to leave some out would save too little.
const MAX_UNSAMPLED: usize = 6;

/// The first characters of the fingerprints that have a view examined outside the sample: one in eight. A candidate
/// cannot tell in advance which widths those are.
const SPOT_CHECKED: [char; 2] = ['0', '8'];

pub(super) struct Sample {
    /// Those of its jobs. For the pages of a document there are none.
    pub indices: Vec<usize>,
    /// Whether the other views wait for it, and are drawn only if it passes.
    pub goes_first: bool,
    is_sweep: bool,
}

impl Sample {
    pub(super) fn of(jobs: &[Job], options: &Options) -> Self {
        let is_fixed = |&index: &usize| jobs[index].page.is_none() && !options.probes.contains(&jobs[index].width);
        let indices = ends_and_middle(&Vec::from_iter((0..jobs.len()).filter(is_fixed)));
        let is_sweep = jobs.len() > MAX_UNSAMPLED && jobs.iter().all(|job| job.page.is_none());
        Self { indices, goes_first: is_sweep && options.stops_after_sample, is_sweep }
    }

    /// How closely the view of the job with this index is examined for shortcuts.
    pub(super) fn depth(&self, index: usize, view: &View) -> Depth {
        // Another check will follow, so one view is enough for now.
        let is_deferred = self.goes_first && view.verdict == Verdict::Fail && self.indices.last() != Some(&index);
        let is_spot_checked = view.fingerprint.as_ref().is_none_or(|digest| digest.starts_with(SPOT_CHECKED));
        if is_deferred {
            Depth::Words
        } else if self.indices.contains(&index) {
            Depth::BeneathText
        } else if !self.is_sweep || is_spot_checked {
            Depth::Pictures
        } else {
            Depth::Words
        }
    }
}
