//! Works through a pair's views on a few threads, holding only the pictures of those in hand.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use super::driver::Driver;
use super::outcome::Progress;
use super::plan::Job;
use super::view::{Done, Pairing};
use crate::error::Result;
use crate::render::OpenedSource;
use crate::result::Verdict;

/// The most views in hand at once. Each has a tab a side, and past this a browser gains little.
const MOST_WORKERS: usize = 6;

/// How many views make another pair of tabs worth opening.
const VIEWS_A_WORKER: usize = 3;

/// How many workers to use for so many views.
pub(super) fn workers(views: usize) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // One more than there are cores, since each often waits for the browser's next frame.
    (cores + 1).min(MOST_WORKERS).min(views.div_ceil(VIEWS_A_WORKER)).max(1)
}

/// Ctrl-C in a loop, or a cancelled MCP call, ends a comparison between two views.
fn stop_if_interrupted() -> Result<()> {
    #[cfg(feature = "cli")]
    if crate::process::interrupt::requested() {
        return Err(crate::Error::Usage("interrupted; run the check again to go on".into()));
    }
    Ok(())
}

/// The finished views in the order of `jobs`. With `fail_fast`, those that were not started are left out.
pub(super) fn views(
    pairing: &Pairing,
    sides: [&dyn OpenedSource; 2],
    jobs: &[Job],
    progress: Progress,
) -> Result<Vec<Done>> {
    let first = &pairing.options.first;
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_key(|&index| first.iter().position(|&width| width == jobs[index].width).unwrap_or(first.len()));
    let (next, finished, is_over) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    progress(0, jobs.len());
    let work = |after_each: &mut dyn FnMut()| {
        thread::scope(|scope| {
            let drivers = sides.map(|side| Driver::spawn(scope, side));
            let mut results = Vec::new();
            while let Some(&index) =
                order.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !is_over.load(Ordering::Relaxed))
            {
                let result = stop_if_interrupted().and_then(|()| pairing.view(&drivers, &jobs[index], index));
                let result = result.map(|(done, _)| done);
                let is_last = result
                    .as_ref()
                    .map_or(true, |done| pairing.options.fail_fast && done.view.verdict != Verdict::Pass);
                is_over.fetch_or(is_last, Ordering::Relaxed);
                progress(finished.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
                results.push((index, result));
                after_each();
            }
            results
        })
    };
    let mut results = thread::scope(|scope| {
        let mut others = Vec::new();
        let mut hire =
            || others.extend((1 + others.len()..workers(jobs.len())).map(|_| scope.spawn(|| work(&mut || ()))));
        // The view that was worst last time most likely ends the run, so the other workers wait for it.
        if !pairing.options.fail_fast || first.is_empty() {
            hire();
        }
        let own = work(&mut hire);
        others
            .into_iter()
            .flat_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain(own)
            .collect::<Vec<_>>()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
