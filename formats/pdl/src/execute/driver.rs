//! MLIR's greedy driver, with folding, constant CSE and region simplification off.

use super::executor::Executor;
use super::rewriter::{Rewriter, push_post_order};
use crate::error::{Result, ensure};
use crate::host::Host;

/// The ops, operands and results that a run may create for each rewrite that it may apply.
const GROWTH: u64 = 64;

/// When the greedy driver gives up. The [crate's example](crate) uses the default.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most passes over the IR. The default is 10, as in MLIR.
    pub rounds: u32,
    /// The most rewrites in all. The default is 100,000, and 20 more for each op at the start.
    pub rewrites: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { rounds: 10, rewrites: None }
    }
}

/// What a run of the greedy driver did. The [crate's example](crate) has one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "the run may not have converged"]
pub struct Outcome {
    /// Whether the last round changed nothing.
    pub converged: bool,
    /// The passes over the IR.
    pub rounds: u32,
    /// The matches that were applied.
    pub rewrites: u64,
}

/// A stack without duplicates. Erased ops are skipped when they are popped.
struct Worklist<H: Host> {
    ops: Vec<H::Op>,
    is_listed: Vec<bool>,
}

impl<H: Host> Worklist<H> {
    /// Pushes all ops in post-order. Each push also adds the op's ancestors, so a parent ends up
    /// just after its first descendant, as in MLIR.
    fn fill(&mut self, host: &H) {
        let (mut outermost, mut tree) = (Vec::new(), Vec::new());
        host.children(None, &mut outermost);
        for op in outermost {
            push_post_order(op, &mut tree, |op, ops| host.children(Some(op), ops));
            tree.drain(..).for_each(|op| self.push(host, op));
        }
    }

    /// Pushes `op` and then its ancestors, the innermost first. For an erased op, these are the
    /// ancestors that it had.
    fn push(&mut self, host: &H, op: H::Op) {
        for op in std::iter::successors(Some(op), |&op| host.parent(op)) {
            let index = host.index(op);
            if index >= self.is_listed.len() {
                self.is_listed.resize(index + 1, false);
            }
            if !std::mem::replace(&mut self.is_listed[index], true) {
                self.ops.push(op);
            }
        }
    }

    fn pop(&mut self, host: &H) -> Option<H::Op> {
        let op = std::iter::from_fn(|| self.ops.pop()).find(|&op| host.contains(op))?;
        self.is_listed[host.index(op)] = false;
        Some(op)
    }
}

impl<H: Host> Executor<'_, H> {
    /// Applies the best match of each op, and erases unused pure ops and unreachable blocks, until
    /// nothing changes. It visits the ops in the order in which MLIR's greedy driver does.
    ///
    /// # Errors
    ///
    /// As [`rewrite`](Self::rewrite), or if the limit on rewrites is passed. Earlier rewrites remain.
    pub fn rewrite_greedily(&mut self, host: &mut H, limits: Limits) -> Result<Outcome> {
        let mut worklist = Worklist { ops: Vec::new(), is_listed: Vec::new() };
        let (mut outcome, mut most) = (Outcome::default(), limits.rewrites);
        self.state.changes.growth = 0;
        while !outcome.converged && outcome.rounds < limits.rounds {
            let lost_blocks = host.erase_unreachable_blocks();
            worklist.fill(host);
            let most = *most.get_or_insert(100_000 + 20 * worklist.ops.len() as u64);
            let changed = self.round(host, &mut worklist, &mut outcome.rewrites, most)?;
            outcome.rounds += 1;
            outcome.converged = !changed && !lost_blocks;
        }
        Ok(outcome)
    }

    fn round(
        &mut self,
        host: &mut H,
        worklist: &mut Worklist<H>,
        rewrites: &mut u64,
        most: u64,
    ) -> Result<bool> {
        let (mut changed, room) = (false, most.max(100_000).saturating_mul(GROWTH));
        while let Some(op) = worklist.pop(host) {
            if is_dead(host, op) {
                self.state.changes.touched.clear();
                Rewriter { host, root: op, changes: &mut self.state.changes }.erase(op)?;
            } else if self.find(host, op, false)? {
                ensure!(
                    *rewrites < most,
                    "the run does not converge within the limit of {most} rewrites"
                );
                let fits = self.state.changes.growth <= room;
                ensure!(
                    fits,
                    "the run does not converge within the limit of {room} new ops, operands and results"
                );
                self.apply_best(host, op)?;
                *rewrites += 1;
            } else {
                continue;
            }
            changed = true;
            self.state.changes.touched.iter().for_each(|&op| worklist.push(host, op));
        }
        Ok(changed)
    }
}

#[inline]
fn is_dead<H: Host>(host: &H, op: H::Op) -> bool {
    let is_unused = |index| host.users(host.result(op, index)).next().is_none();
    host.is_pure(op) && (0..host.result_count(op)).all(is_unused)
}
