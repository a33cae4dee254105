//! The layouts that growing branches does not find.
//!
//! With padding, a longer branch in one place can shorten a distance in another. So when a branch does
//! not reach or does not settle, the branches near it are tried in their other sizes.

use alloc::vec::Vec;

use super::items::Items;
use super::layout::Layout;
use super::pass::Pass;
use crate::schema::{Schema, Variant, any_within};
use crate::set::InstructionSet;

/// The search ends once its attempts add up to this many instructions.
const SEARCH_BUDGET: usize = 1 << 15;
/// Sizes that are right hold at once, and only the branches that are not tried have to follow.
const PASSES_PER_ATTEMPT: usize = 5;
/// More branches than this have more combinations than the budget allows.
const MOST_BRANCHES: usize = 12;

impl<I: InstructionSet, L: Items<I>> Layout<'_, I, L> {
    /// A layout with no failure, if one is near `failed`.
    pub(super) fn search(&mut self, failed: &Pass) -> Option<Pass> {
        let count = self.items.count();
        let only_branches = failed.failures.iter().all(|&(index, _)| self.items.uses_labels(index));
        let attempts = SEARCH_BUDGET / count;
        let is_padded = |variant| any_within(I::SET, variant, &has_alignment);
        if attempts == 0
            || !only_branches
            || !(0..count).filter_map(|index| self.items.variant(index)).any(is_padded)
        {
            return None;
        }
        let choices = self.choices(&(self.context)(), failed)?;
        let combinations = choices.iter().map(|(_, sizes)| sizes.len()).product::<usize>();
        (0..combinations.min(attempts)).find_map(|mut combination| {
            let mut least = alloc::vec![0; count];
            for (index, sizes) in &choices {
                *least.get_mut(*index)? = *sizes.get(combination % sizes.len())?;
                combination /= sizes.len();
            }
            Some(self.settle(least, 1..PASSES_PER_ATTEMPT)).filter(|pass| pass.failures.is_empty())
        })
    }

    /// The branches of varying size, nearest to the first failure first, with the sizes to try.
    fn choices(&mut self, context: &I::Start, failed: &Pass) -> Option<Vec<(usize, Vec<u64>)>> {
        let &(first_failure, _) = failed.failures.first()?;
        let branches = (0..self.items.count()).filter(|&index| self.items.uses_labels(index));
        let mut branches: Vec<_> = branches.collect();
        branches.sort_by_key(|index| index.abs_diff(first_failure));
        let with_sizes = |index: usize| {
            let place = failed.places.get(index)?;
            let size_at_distance = |bits: u32| {
                self.items.guess_labels(index, 1 << bits);
                self.items.size(index, place.start(), context)
            };
            let mut sizes: Vec<_> = (2..31).filter_map(size_at_distance).collect();
            sizes.sort_unstable();
            sizes.dedup();
            let present = sizes.partition_point(|&size| size < place.size());
            let near: Vec<_> =
                sizes.into_iter().take(present + 2).skip(present.max(1) - 1).collect();
            (near.len() > 1).then_some((index, near))
        };
        Some(branches.into_iter().filter_map(with_sizes).take(MOST_BRANCHES).collect())
    }
}

fn has_alignment(_: &Schema, variant: &Variant) -> bool {
    variant.align > 1 || variant.fields.iter().any(|field| field.storage.alignment.is_some())
}
