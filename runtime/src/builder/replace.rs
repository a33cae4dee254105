//! Other instructions in the place of a branch that does not reach.

use alloc::vec::Vec;

use super::{Binding, Builder, Built, Recorded};
use crate::error::Error;
use crate::reflect::{LabelUse, Recorder};
use crate::set::InstructionSet;

/// What takes a branch's place is longer, and can put other branches out of reach in turn.
const MOST_ROUNDS: usize = 100;

impl<I: InstructionSet> Builder<I> {
    /// Like [`finish_in`](Self::finish_in), but shows `replace` each instruction whose labels fit
    /// none of its forms. What `replace` appends to the builder takes that instruction's place; if it
    /// appends nothing, the error stands.
    ///
    /// ```
    /// use opcodec::{Bytes, Instruction, Rel};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op { Nop, IfZero(Rel<i8>), IfNotZero(Rel<i8>), Goto(Rel<i16>) }
    ///
    /// let mut code = Op::builder();
    /// let far = code.new_label();
    /// code.if_zero(far);
    /// (0..300).for_each(|_| _ = code.nop());
    /// code.bind_label(far);
    ///
    /// let built = code.finish_or_replace(&(), |op, code| {
    ///     if let Op::IfZero(to) = op {
    ///         let past = code.new_label();
    ///         code.if_not_zero(past).goto(to.label().unwrap()).bind_label(past);
    ///     }
    /// })?;
    /// assert_eq!(built.into_bytes()[..5], [2, 5, 3, 47, 1]);
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`finish_in`](Self::finish_in), or if replacing still goes on after 100 rounds.
    pub fn finish_or_replace(
        mut self,
        cx: &I::Start,
        mut replace: impl FnMut(I::Op<'_>, &mut Self),
    ) -> Result<Built, Error>
    where
        I::Start: Clone,
    {
        let mut rounds = 1..MOST_ROUNDS;
        loop {
            let failures = match self.lay_out(|| cx.clone()) {
                Ok(built) => return Ok(built),
                Err(failures) => failures,
            };
            let (first, mut old) = (failures.first.1, self.recorded.take_items());
            let failed: Vec<_> = [failures.first].into_iter().chain(failures.others).collect();
            let (mut failed, mut moved_to) = (failed.into_iter().peekable(), Vec::new());
            for index in 0..old.items.len() {
                moved_to.push(self.recorded.items.len());
                let Some((_, error)) = failed.next_if(|(failed, _)| *failed == index) else {
                    self.recorded.copy_item(&old, index);
                    continue;
                };
                old.restore_labels(index);
                let op = I::__rebuild_op(&mut old.recording(index));
                replace(op.filter(|_| old.uses_labels(index)).ok_or(error)?, &mut self);
                if moved_to.last() == Some(&self.recorded.items.len()) {
                    return Err(error);
                }
            }
            if failed.next().is_some() || rounds.next().is_none() {
                return Err(first);
            }
            moved_to.push(self.recorded.items.len());
            for (binding, was) in self.recorded.bindings.iter_mut().zip(old.bindings) {
                if let (Binding::Once(index), Binding::Once(_)) = (binding, was) {
                    *index = moved_to.get(*index).copied().unwrap_or(*index);
                }
            }
        }
    }
}

impl Recorded {
    /// Leaves only the labels, and gives all as it was.
    pub(super) fn take_items(&mut self) -> Self {
        let (recorder, items) = (Recorder::keeping_places(), Vec::new());
        let emptied = Self { recorder, items, bindings: self.bindings.clone(), ..*self };
        core::mem::replace(self, emptied)
    }

    fn copy_item(&mut self, from: &Self, index: usize) {
        let ((bytes, uses), start) = (from.extent(index), self.recorder.bytes.len());
        let uses = from.recorder.label_uses.get(uses).unwrap_or_default().iter();
        let moved = |used: &LabelUse| LabelUse {
            byte_offset: used.byte_offset - bytes.start + start,
            ..*used
        };
        self.recorder.label_uses.extend(uses.map(moved));
        self.recorder.bytes.extend(from.recorder.bytes.get(bytes).unwrap_or_default());
        self.end_item();
    }

    fn restore_labels(&mut self, index: usize) {
        for used in self.recorder.label_uses.get(self.extent(index).1).unwrap_or_default() {
            used.restore(&mut self.recorder.bytes);
        }
    }
}
