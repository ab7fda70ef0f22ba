//! Works through a pair's views on a few threads, holding only the pictures of those in hand.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use fidelis_core::error::Result;
use fidelis_core::result::{Verdict, View};
use fidelis_source::OpenedSource;

use super::driver::Driver;
use super::outcome::Progress;
use super::plan::Job;

use super::view::{Done, Pairing};

/// The most views in hand at once. Each has a tab a side, and past this a browser gains little.
const MAX_WORKERS: usize = 6;

/// How many views make another pair of tabs worth opening.
const VIEWS_A_WORKER: usize = 3;

/// The most pixels in the views in hand, unless one view has more. Each takes about 10 bytes until its view is done.
const MAX_PIXELS: u64 = 100_000_000;

/// How many workers to use for so many views.
pub(super) fn workers(views: usize) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // One more than there are cores, since each often waits for the browser's next frame.
    (cores + 1).min(MAX_WORKERS).min(views.div_ceil(VIEWS_A_WORKER)).max(1)
}

/// Whether so many workers can each hold a view that is as tall as this one, and `width` wide.
fn is_room_for(workers: usize, view: &View, width: u32) -> bool {
    let height = [view.reference_size, view.candidate_size].iter().flatten().map(|size| size.height).max();
    workers == 1 || workers as u64 * u64::from(height.unwrap_or(0)) * u64::from(width) <= MAX_PIXELS
}

/// Ctrl-C in a loop, or a cancelled MCP call, ends a comparison between two views.
fn stop_if_interrupted() -> Result<()> {
    if fidelis_system::process::interrupt::requested() {
        return Err(fidelis_core::error::Error::Usage("interrupted; run the check again to go on".into()));
    }
    Ok(())
}

/// Counts the views of a sample that are still in hand.
#[derive(Default)]
struct Countdown(Mutex<usize>, Condvar);

/// Takes one off when it is dropped, so that nobody waits for a worker that has panicked.
struct Counted<'a>(&'a Countdown);

impl Countdown {
    fn wait(&self) {
        drop(self.1.wait_while(self.0.lock().unwrap_or_else(PoisonError::into_inner), |left| *left > 0));
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        self.0.1.notify_all();
    }
}

/// The finished views in the order of `jobs`. With `fail_fast`, or after a sample that fails, the rest are left out.
pub(super) fn views(
    pairing: &Pairing,
    sides: [&dyn OpenedSource; 2],
    jobs: &[Job],
    progress: Progress,
) -> Result<Vec<Done>> {
    let first = &pairing.options.first;
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order.sort_by_key(|&index| first.iter().position(|&width| width == jobs[index].width).unwrap_or(first.len()));
    // Each view of the sample is drawn, whatever becomes of the others.
    let ahead = if pairing.sample.goes_first { &pairing.sample.indices[..] } else { &[] };
    order.sort_by_key(|index| !ahead.contains(index));
    let countdown = Countdown(Mutex::new(ahead.len()), Condvar::new());
    let (next, finished, is_over) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    progress(0, jobs.len());
    let widest = jobs.iter().map(|job| job.width).max().unwrap_or(0);
    // Workers are numbered from 1. The later ones leave when the views turn out to be large.
    let work = |number: usize, after_each: &mut dyn FnMut()| {
        thread::scope(|scope| {
            let drivers = sides.map(|side| Driver::spawn(scope, side));
            let mut results = Vec::new();
            while let Some(&index) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
                let mut counted = ahead.contains(&index).then(|| Counted(&countdown));
                if counted.is_none() {
                    countdown.wait();
                    if is_over.load(Ordering::Relaxed) {
                        break;
                    }
                }
                let ends_on_failure = pairing.options.fail_fast || counted.is_some();
                let on_pass = || drop(counted.take());
                let result =
                    stop_if_interrupted().and_then(|()| pairing.known_or_drawn(&drivers, jobs, index, on_pass));
                let is_last =
                    result.as_ref().map_or(true, |done| ends_on_failure && done.view.verdict != Verdict::Pass);
                is_over.fetch_or(is_last, Ordering::Relaxed);
                drop(counted);
                progress(finished.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
                let is_room = result.as_ref().is_ok_and(|done| is_room_for(number, &done.view, widest));
                results.push((index, result));
                // The first worker stays even after an error, so that all of the sample is counted.
                if !is_room && number > 1 {
                    break;
                }
                after_each();
            }
            results
        })
    };
    let work = &work;
    let mut results = thread::scope(|scope| {
        let mut others = Vec::new();
        let mut hire = || {
            others.extend(
                (2 + others.len()..=workers(jobs.len())).map(|number| scope.spawn(move || work(number, &mut || ()))),
            )
        };
        // The view that was worst last time most likely ends the run, so the other workers wait for it.
        if !pairing.options.fail_fast || first.is_empty() {
            hire();
        }
        let own = work(1, &mut hire);
        others
            .into_iter()
            .flat_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain(own)
            .collect::<Vec<_>>()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::Size;

    use super::*;

    #[test]
    fn the_taller_the_views_the_fewer_are_in_hand_but_never_none() {
        for (height, expected) in [(4000, MAX_WORKERS), (20_000, 3), (50_000, 1), (200_000, 1)] {
            let view = View { candidate_size: Some(Size { width: 360, height }), ..View::default() };
            let staying = (1..=MAX_WORKERS).filter(|&number| is_room_for(number, &view, 1600));
            assert_eq!(staying.count(), expected, "{height}px");
        }
    }
}
