//! The few views of a sweep that stand for all: the first, the middle and the last width.

use super::plan::Job;
use crate::options::Options;

/// Up to this many views are all drawn: stopping would save too little.
const MAX_UNSAMPLED: usize = 6;

/// The indices of the sample's jobs. For the pages of a document there are none.
pub(super) fn of(jobs: &[Job], options: &Options) -> Vec<usize> {
    let is_fixed = |&index: &usize| jobs[index].page.is_none() && !options.probes.contains(&jobs[index].width);
    let fixed = Vec::from_iter((0..jobs.len()).filter(is_fixed));
    let mut sample =
        Vec::from_iter([fixed.first(), fixed.get(fixed.len() / 2), fixed.last()].into_iter().flatten().copied());
    sample.dedup();
    sample
}

/// Whether the other views wait for the sample, and are drawn only if it passes.
pub(super) fn goes_first(jobs: &[Job], options: &Options) -> bool {
    options.stops_after_sample && jobs.len() > MAX_UNSAMPLED && jobs.iter().all(|job| job.page.is_none())
}
