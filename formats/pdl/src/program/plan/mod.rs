//! Optimizing a verified matcher. Redundant instructions are removed, and each match gets a guard:
//! a cheap test that rules out most ops before the matcher runs.

mod facts;
mod guards;
mod prune;

use self::facts::Walk;
pub(crate) use self::guards::{Guard, Site};
use self::prune::Reached;
use super::constants::Constants;
use super::parts::Parts;
use crate::bytecode::{Op, instructions};
use crate::error::Result;

/// The matcher as it is run.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) code: Vec<u8>,
    pub(crate) sites: Vec<Site>,
    /// For each instruction, its address in `code` and its address in the original matcher.
    origins: Vec<(u32, u32)>,
}

impl Plan {
    pub(crate) fn new(parts: &Parts, constants: &Constants) -> Result<Self> {
        let (mut walk, mut reached, mut sites) = (Walk::new(constants), Vec::new(), Vec::new());
        let mut code = instructions(&parts.matcher, constants.layout.clone()).flatten().peekable();
        let mut last_continue = 0;
        while let Some((start, op)) = code.next() {
            let Some(state) = walk.arrive(start) else { continue };
            let end = code.peek().map_or(parts.matcher.len() as u32 / 2, |next| next.0);
            let is_needed = match op {
                Op::IsNotNull { entity, yes, .. } if yes.number() == Some(end) => {
                    !state.path_in(entity).is_some_and(|path| walk.exists(path, &state))
                }
                _ => walk.taken(&op, &state).is_none_or(|(to, it)| state.path_in(to) != Some(it)),
            };
            match op {
                Op::RecordMatch { .. } | Op::ApplyConstraint { .. } => sites.push((end, state)),
                Op::Continue { .. } => last_continue = end,
                _ => {}
            }
            walk.leave(&op, end, state);
            reached.push(Reached { op, start, end, is_needed });
        }
        prune::drop_null_tests_that_the_next_test_makes(&mut reached, constants);
        let (code, moved) = prune::encode(&reached, constants)?;
        // A loop can return to an earlier site, so sites stay reachable until the last `Continue`.
        sites.iter_mut().for_each(|(end, _)| *end = moved(last_continue.max(*end)));
        let kept = reached.iter().filter(|it| it.is_needed);
        let origins = kept.map(|it| (moved(it.start), it.start)).collect();
        Ok(Self { code, sites: guards::sites(&walk, &sites), origins })
    }

    /// Maps an address in the optimized code back to the original matcher.
    pub(crate) fn origin(&self, address: u64) -> Option<u32> {
        let index = self.origins.binary_search_by_key(&address, |it| it.0.into()).ok()?;
        Some(self.origins[index].1)
    }
}
