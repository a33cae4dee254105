//! Collecting instructions whose branch targets are labels.

pub(crate) mod bodies;
mod edit;
mod gap;
pub(crate) mod items;
mod labels;
pub(crate) mod layout;
pub(crate) mod pass;
mod recorded;
mod replace;
mod search;
pub(crate) mod stale;

pub use edit::Edited;
#[cfg(feature = "text")]
pub(crate) use edit::with_labels;
pub(crate) use pass::GUESSES;

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use crate::error::Error;
use crate::operand::{Label, Place};
use crate::reflect::{Reborrow, Recorder, Value};
use crate::set::{Emit, InstructionSet};

/// Collects instructions of the set `I`, and turns their labels into numbers at the end.
///
/// [`Instruction::builder`](crate::Instruction::builder) makes one. The derive's trait (`OpBuilder` for a set `Op`) gives it a
/// method for each variant. It copies what an instruction borrows, and keeps every error for
/// [`finish`](Self::finish), so that calls can be chained.
///
/// ```
/// use opcodec::{Abs, Bytes, Instruction, List, Rel};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op<'a> {
///     Return,
///     JumpIf { test: u8, to: Rel<i8> },
///     Switch(#[op(count = u8)] List<'a, Abs<u8>>),
/// }
///
/// let mut code = Op::builder();
/// let (top, done) = (code.label_here(), code.new_label());
/// code.switch(&[top.into(), done.into()]).jump_if(7, top).bind_label(done).return_();
/// assert_eq!(code.finish()?, [2, 2, 0, 7, 1, 7, 0xfc, 0]);
///
/// let mut code = Op::builder();
/// let nowhere = code.new_label();
/// code.return_().jump_if(7, nowhere);
/// let error = code.finish().unwrap_err();
/// assert_eq!(error.to_string(), "at byte 0x1: JumpIf, operand `to`: label 0 is never bound");
/// # Ok::<(), opcodec::Error>(())
/// ```
pub struct Builder<I> {
    recorded: Recorded,
    set: PhantomData<fn() -> I>,
}

/// All of a builder that does not depend on the set.
struct Recorded {
    /// Tells this builder's labels from those of another.
    id: u32,
    recorder: Recorder,
    items: Vec<Item>,
    bindings: Vec<Binding>,
    /// The instruction before which another builder's label was first bound.
    stray_binding: Option<usize>,
    /// The first instruction with a target that was decoded from other code.
    stale_target: Option<labels::Failure>,
}

/// Where an instruction ends in the recorder.
struct Item {
    bytes_end: usize,
    uses_end: usize,
}

impl Recorded {
    fn end_item(&mut self) {
        let (bytes_end, uses_end) = (self.recorder.bytes.len(), self.recorder.label_uses.len());
        self.items.push(Item { bytes_end, uses_end });
    }
}

/// The index of the instruction that a label stands before.
#[derive(Clone, Copy)]
enum Binding {
    Unbound,
    Once(usize),
    Again(usize),
    Between { from: Label, to: Label },
}

#[cfg(target_has_atomic = "32")]
fn fresh_id() -> u32 {
    use core::sync::atomic::{AtomicU32, Ordering};
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[cfg(not(target_has_atomic = "32"))]
fn fresh_id() -> u32 {
    0
}

impl<I> Builder<I> {
    pub(crate) fn new() -> Self {
        let (id, recorder, (items, bindings, stray_binding, stale_target)) =
            (fresh_id(), Recorder::keeping_places(), Default::default());
        let recorded = Recorded { id, recorder, items, bindings, stray_binding, stale_target };
        Self { recorded, set: PhantomData }
    }

    /// Appends an instruction that is already made.
    ///
    /// A branch that was decoded counts from code that may have changed, so `finish` refuses it.
    /// [`Body::edit`](crate::Body::edit) gives such branches labels.
    pub fn emit(&mut self, op: &(impl Value + Reborrow<At<'static> = I>)) -> &mut Self {
        let index = self.recorded.items.len();
        let has_read_branch = self.record(op).recorded.recorder.has_read_branch;
        let in_table = || stale::check_side_tables(op).err().map(|stale| stale.error());
        if let Some(error) = has_read_branch.then_some(labels::STALE).or_else(in_table) {
            self.recorded.stale_target.get_or_insert((index, error));
        }
        self
    }

    pub(crate) fn record(&mut self, op: &impl Value) -> &mut Self {
        self.recorded.recorder.record(op);
        self.recorded.end_item();
        self
    }

    /// A label to [bind](Self::bind_label) later.
    ///
    /// # Panics
    ///
    /// If the builder has 2^32 labels already.
    pub fn new_label(&mut self) -> Label {
        #[allow(clippy::expect_used, reason = "the table would take 64 GiB by then")]
        let index = u32::try_from(self.recorded.bindings.len()).expect("too many labels");
        self.recorded.bindings.push(Binding::Unbound);
        Label { builder: self.recorded.id, index }
    }

    /// Makes `label` stand for the place of the next instruction.
    pub fn bind_label(&mut self, label: Label) -> &mut Self {
        let Recorded { id, bindings, items, stray_binding, .. } = &mut self.recorded;
        match bindings.get_mut(label.index as usize).filter(|_| label.builder == *id) {
            Some(binding @ Binding::Unbound) => *binding = Binding::Once(items.len()),
            Some(binding @ (Binding::Once(_) | Binding::Between { .. })) => {
                *binding = Binding::Again(items.len())
            }
            Some(Binding::Again(_)) => {}
            None => *stray_binding = stray_binding.or(Some(items.len())),
        }
        self
    }

    /// A new label for the place of the next instruction.
    pub fn label_here(&mut self) -> Label {
        let label = self.new_label();
        self.bind_label(label);
        label
    }

    /// What a target with the origin [`FromLabel`](crate::FromLabel) takes.
    ///
    /// ```
    /// use opcodec::{Bytes, FromLabel, Instruction, Rel};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op { Return, Switch { table: Rel<i8> }, Table { case: Rel<i8, FromLabel> } }
    ///
    /// let mut code = Op::builder();
    /// let (switch, table) = (code.return_().label_here(), code.new_label());
    /// let case = code.switch(table).label_here();
    /// let case = code.distance(switch, case);
    /// code.return_().bind_label(table).table(case);
    /// assert_eq!(code.finish()?, [0, 1, 3, 0, 2, 2]);
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    pub fn distance(&mut self, from: Label, to: Label) -> Label {
        let label = self.new_label();
        self.recorded.bindings.pop();
        self.recorded.bindings.push(Binding::Between { from, to });
        label
    }
}

impl<I: InstructionSet> Builder<I> {
    /// Encodes the instructions, starting in the default context.
    ///
    /// # Errors
    ///
    /// As [`finish_in`](Self::finish_in).
    pub fn finish(mut self) -> Result<Vec<u8>, Error>
    where
        I::Start: Default,
    {
        Ok(self.lay_out(Default::default).map_err(|failures| failures.first.1)?.into_bytes())
    }

    /// Encodes the instructions, starting in the context `cx`, and tells where the labels fell.
    ///
    /// # Errors
    ///
    /// If an instruction cannot be encoded, or a label is unbound, bound twice, out of its
    /// operand's range or made by another builder.
    pub fn finish_in(mut self, cx: &I::Start) -> Result<Built, Error>
    where
        I::Start: Clone,
    {
        self.lay_out(|| cx.clone()).map_err(|failures| failures.first.1)
    }
}

impl<I, Op: Value + Reborrow<At<'static> = I>> Emit<Op> for Builder<I> {
    #[inline]
    fn __emit(&mut self, op: Op) -> &mut Self {
        self.emit(&op)
    }
}

impl<I> fmt::Debug for Builder<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("instructions", &self.recorded.items.len()).finish()
    }
}

/// The code of a [`Builder`], with the positions of its labels.
///
/// ```
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Push(u16), Return }
///
/// let mut code = Op::builder();
/// let entry = code.push(1).return_().label_here();
/// code.return_();
/// let built = code.finish_in(&())?;
/// assert_eq!(built.position_of(entry), Some(4));
/// assert_eq!(built.into_bytes(), [0, 1, 0, 1, 1]);
/// # Ok::<(), opcodec::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Built {
    pub(crate) bytes: Vec<u8>,
    builder: u32,
    positions: Vec<Option<u64>>,
    /// The units of each instruction, and then the end of the code.
    pub(crate) places: Vec<Place>,
}

impl Built {
    /// Where `label` is bound, in units of the stream.
    pub fn position_of(&self, label: Label) -> Option<u64> {
        *self.positions.get(label.index as usize).filter(|_| label.builder == self.builder)?
    }

    /// The code. A bit stream's last byte is padded with zeros.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}
