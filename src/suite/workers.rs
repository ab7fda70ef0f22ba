//! Works through a list on a few threads.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::error::Result;

/// A thread a core, unless the user says otherwise.
pub(super) fn count(jobs: Option<usize>) -> usize {
    jobs.or(thread::available_parallelism().ok().map(Into::into)).unwrap_or(1).max(1)
}

/// What `work` makes of each item, in the items' order. No further item is begun after an error, or after a result for
/// which `is_enough` holds.
///
/// These are threads of their own, as they mostly wait for a browser or a converter, and must leave the pool to scoring.
pub(super) fn map<I: Sync, T: Send>(
    items: &[I],
    threads: usize,
    is_enough: impl Fn(&T) -> bool + Sync,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (next, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
    let worker = || {
        let mut done = Vec::new();
        while !stop.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            let Some(result) = items.get(index).map(&work) else { break };
            stop.fetch_or(result.as_ref().map_or(true, &is_enough), Relaxed);
            done.push((index, result));
        }
        done
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
        let mut done = worker();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
