//! Work on all cores, with the results in order.

use std::prelude::rust_2024::*;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Context, Result};

/// That of a main thread, so that what one file survives alone it survives among others.
const STACK_BYTES: usize = 8 << 20;

/// Gives `take` the result of `work` on each item, until it fails. At most `ahead` results for each
/// core wait in memory for an earlier one.
pub(super) fn map_in_order<T: Send, R: Send>(
    items: Vec<T>,
    ahead: usize,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from).min(items.len());
    if cores < 2 {
        return items.into_iter().map(work).try_for_each(take);
    }
    let (items, work) = (&Mutex::new(items.into_iter()), &work);
    thread::scope(|scope| {
        let (queue, promises) = mpsc::sync_channel(cores * ahead);
        for queue in std::iter::repeat_n(queue, cores) {
            // The promise is queued under the lock, and so in the order of the items.
            let next = move || {
                let (mut items, (keep, promise)) = (items.lock().ok()?, mpsc::sync_channel(1));
                Some((items.next()?, queue.send(promise).ok().map(|()| keep)?))
            };
            let worker = move || {
                for (item, keep) in std::iter::from_fn(next) {
                    // No one waits for it if `take` has failed.
                    let _ = keep.send(work(item));
                }
            };
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, worker).context("cannot start a thread")?;
        }
        promises.into_iter().try_for_each(|promise| take(promise.recv()?))
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[test]
    fn results_come_in_the_order_of_the_items() {
        let uneven =
            |item: u64| (0..item * 7919 % 50).fold(item, |item, _| (thread::yield_now(), item).1);
        let mut seen = Vec::new();
        let taken = map_in_order((0..300).collect(), 4, uneven, |item| {
            seen.push(item);
            Ok(())
        });
        assert!(taken.is_ok() && seen.into_iter().eq(0..300));
    }

    #[test]
    fn a_failure_to_take_stops_the_work() {
        let started = AtomicUsize::new(0);
        let work = |_: u32| started.fetch_add(1, Relaxed);
        assert!(map_in_order((0..100_000).collect(), 1, work, |_| anyhow::bail!("full")).is_err());
        assert!(started.into_inner() < 10_000);
    }
}
