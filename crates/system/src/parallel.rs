//! Maps over a list on worker threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use fidelis_core::error::Result;

/// The result of `work` for each item, in the items' order, from `jobs` threads or by default one a core. No further
/// item is started after an error.
///
/// The threads are not rayon's: they mostly wait for a browser or a converter, and scoring needs rayon's pool.
pub fn map<I: Sync, T: Send>(
    items: &[I],
    jobs: Option<usize>,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    map_until(items, jobs, |_| false, work)
}

/// Like [`map`], but also starts no further item after a result for which `should_stop` holds.
pub fn map_until<I: Sync, T: Send>(
    items: &[I],
    jobs: Option<usize>,
    should_stop: impl Fn(&T) -> bool + Sync,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = jobs.or(thread::available_parallelism().ok().map(Into::into)).unwrap_or(1);
    let (next, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
    let worker = || {
        let mut done = Vec::new();
        while !stop.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            let Some(result) = items.get(index).map(&work) else { break };
            stop.fetch_or(result.as_ref().map_or(true, &should_stop), Relaxed);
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
