//! Work on all cores, with the results in order.

use std::collections::VecDeque;
use std::prelude::rust_2024::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

/// The stack size of a main thread, so that a file which works alone does not overflow a worker.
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
    let (work, has_failed) = (&work, &AtomicBool::new(false));
    let run = |pool: &ThreadPool| {
        pool.in_place_scope_fifo(|scope| {
            let mut results = items.into_iter().map(|item| {
                let (sender, result) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| {
                    if !has_failed.load(Relaxed) {
                        let _ = sender.send(work(item));
                    }
                });
                result
            });
            let mut started: VecDeque<_> = results.by_ref().take(cores * ahead).collect();
            while let Some(oldest) = started.pop_front() {
                started.extend(results.next());
                take(oldest.recv()?).inspect_err(|_| has_failed.store(true, Relaxed))?;
            }
            Ok(())
        })
    };
    // A scoped pool joins its threads. One that lived on could take a signal that `Output` holds back.
    let pool = ThreadPoolBuilder::new().num_threads(cores).stack_size(STACK_BYTES);
    pool.build_scoped(ThreadBuilder::run, run).context("cannot start a thread")?
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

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
    fn the_work_does_not_run_far_ahead_of_a_slow_taker() {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let started = AtomicUsize::new(0);
        let work = |item: usize| {
            started.fetch_add(1, Relaxed);
            item
        };
        let taken = map_in_order((0..1000).collect(), 2, work, |item| {
            thread::yield_now();
            assert!(started.load(Relaxed) <= item + 1 + 2 * cores);
            Ok(())
        });
        assert!(taken.is_ok());
    }

    #[test]
    fn a_failure_to_take_stops_the_work() {
        let started = AtomicUsize::new(0);
        let work = |_: u32| started.fetch_add(1, Relaxed);
        assert!(map_in_order((0..100_000).collect(), 1, work, |_| anyhow::bail!("full")).is_err());
        assert!(started.into_inner() < 10_000);
    }
}
