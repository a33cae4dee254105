//! Changing code that exists, with each branch kept on its instruction.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::{Binding, Builder, Built};
use crate::error::Error;
use crate::operand::{Abs, Aim, AnyTarget, Integer, Label, Place, convert};
use crate::reflect::rewrite::{Changes, DAMAGED, rewrite};
use crate::reflect::{Reborrow, Recorder, Value};
use crate::schema::Anchor;
use crate::set::{Body, BodyContext, BodySet, Instruction, InstructionSet, OpIn};
use crate::stream::Stored;

const ASTRAY: Error = Error::invalid("no instruction of this code starts at its target");
const FROM_ELSEWHERE: Error =
    Error::invalid("its target counts from another label, which the instruction does not tell");

/// The place of a side table's target, which is in no instruction.
pub(super) const NOWHERE: Place = Place::new(0, 0);

type Change<'c, I, C> = dyn FnMut(&OpIn<'_, I, C>, Place, &mut Builder<<I as BodySet<C>>::Set>) -> Result<(), Error>
    + 'c;

impl<I: BodySet<C>, C: BodyContext> Body<'_, I, C> {
    /// New code from this. `change` sees each instruction, with labels for its targets, and its place.
    /// What it appends to the builder takes that place: nothing, the instruction, or any others.
    ///
    /// A branch lands on the first that took the place of its old target, or else on what follows. For
    /// code that is in no file, start from [`Body::new`].
    ///
    /// ```
    /// use opcodec::{Body, Bytes, Instruction, Rel};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op { Nop, Count, Work, Jump(Rel<i8>) }
    ///
    /// let code = Op::assemble("Jump x\n Nop\n x: Work")?;
    /// let edited = Body::<Op>::new(&code).edit(|op, _, code| {
    ///     match op {
    ///         Op::Nop => code,
    ///         Op::Work => code.count().work(),
    ///         other => code.emit(other),
    ///     };
    ///     Ok(())
    /// })?;
    /// assert_eq!(edited.body().bytes(), Op::assemble("Jump x\n x: Count\n Work")?);
    /// assert_eq!(edited.moved(3).map(|place| (place.start(), place.end())), Some((2, 4)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of `change`; or if the old code does not decode or has a branch to no instruction of it, or
    /// the new code cannot be encoded. The error has the position of the old instruction.
    pub fn edit(
        &self,
        mut change: impl FnMut(&OpIn<'_, I, C>, Place, &mut Builder<I::Set>) -> Result<(), Error>,
    ) -> Result<Edited<I::Set, C>, Error> {
        let (Built { bytes, .. }, places) = self.edit_for(self.context(), &mut change)?;
        let has_moved = self.has_moved || places.iter().any(|(old, new)| new.start() != *old);
        Ok(Edited { bytes, places, has_moved, context: self.context().clone(), set: PhantomData })
    }

    /// The edited code in `context`, and the new place of each old position.
    pub(super) fn edit_for(
        &self,
        context: &C,
        change: &mut Change<'_, I, C>,
    ) -> Result<(Built, Vec<(u64, Place)>), Error> {
        let has_branches = const { <I::Set as Value>::KIND.has_branch(true) };
        let (mut starts, mut decoder) = (alloc::vec![0], self.instructions());
        while decoder.decode_next_apart().transpose()?.is_some() {
            starts.push(decoder.position());
        }
        let mut code = Builder::new();
        let builder = code.recorded.id;
        code.recorded
            .bindings
            .resize(if has_branches { starts.len() } else { 0 }, Binding::Unbound);
        let label = |target: AnyTarget, at| {
            if target.addressing.anchor == Anchor::Elsewhere {
                return Err(FROM_ELSEWHERE);
            }
            let index = target.resolve(at).and_then(|to| starts.binary_search(&to).ok());
            Ok(Some(Label { builder, index: convert(index.ok_or(ASTRAY)? as i128)? }))
        };

        // The index in the builder of what takes the place of each instruction.
        let mut firsts = Vec::with_capacity(starts.len());
        let mut decoder = self.instructions();
        let ops = core::iter::from_fn(|| decoder.decode_next_apart());
        for (op, (&start, &end)) in ops.zip(starts.iter().zip(starts.iter().skip(1))) {
            let (op, at) = (op?, Place::new(start, end));
            firsts.push(code.recorded.items.len());
            let labelled = if has_branches { with_labels(&op, at, label) } else { Ok(None) };
            let changed = labelled.and_then(|labelled| match labelled {
                Some(it) => change(
                    &I::Set::__rebuild_op(&mut Stored::new(&it)).ok_or(DAMAGED)?,
                    at,
                    &mut code,
                ),
                None => change(&op, at, &mut code),
            });
            changed.map_err(|error| match error.position() {
                Some(_) => error,
                None => self.reader().place(error.in_instruction(Some(op.variant())), start),
            })?;
        }
        firsts.push(code.recorded.items.len());
        for (binding, &first) in
            code.recorded.bindings.iter_mut().zip(&firsts).filter(|_| has_branches)
        {
            let is_free = matches!(binding, Binding::Unbound);
            *binding = if is_free { Binding::Once(first) } else { Binding::Again(first) };
        }

        let old_start =
            |index| starts.get(firsts.partition_point(|&first| first <= index).saturating_sub(1));
        let place =
            |(index, error)| self.reader().place(error, old_start(index).copied().unwrap_or(0));
        if code.recorded.recorder.has_bodies {
            // An error inside a region has its own position.
            let made = code.make_bodies(context.clone().into(), &mut super::bodies::Conversion);
            made.map_err(
                |(index, error)| {
                    if error.position().is_some() { error } else { place((index, error)) }
                },
            )?;
        }
        let built =
            code.lay_out(|| context.clone().into()).map_err(|failures| place(failures.first))?;
        let nexts = firsts.iter().skip(1).chain(firsts.last());
        let places = firsts.iter().zip(nexts).filter_map(|(&first, &next)| {
            let start = built.places.get(first)?.start();
            Some(Place::new(
                start,
                built.places.get(first..next)?.last().map_or(start, |it| it.end()),
            ))
        });
        let places = starts.iter().copied().zip(places).collect();
        Ok((built, places))
    }
}

/// The recording of `op` with the labels that `label` gives its branches, if it has any.
pub(crate) fn with_labels<T: Value>(
    op: &T,
    at: Place,
    label: impl FnMut(AnyTarget, Place) -> Result<Option<Label>, Error>,
) -> Result<Option<Vec<u8>>, Error> {
    struct Labelling<F>(F, Place);

    impl<F: FnMut(AnyTarget, Place) -> Result<Option<Label>, Error>> Changes<'_> for Labelling<F> {
        fn branch(&mut self, target: AnyTarget) -> Result<Aim<i128>, Error> {
            Ok(self.0(target, self.1)?.map_or(target.aim, Aim::Label))
        }
    }

    let mut recorder = Recorder::keeping_places();
    recorder.record(op);
    if !recorder.has_branch {
        return Ok(None);
    }
    rewrite(T::KIND, &recorder.bytes, &mut Labelling(label, at)).map(Some)
}

pub(super) fn moved(places: &[(u64, Place)], old: u64) -> Option<Place> {
    Some(places.get(places.binary_search_by_key(&old, |&(start, _)| start).ok()?)?.1)
}

/// The code that [`Body::edit`], which has an example, has made, and where the old code has gone.
pub struct Edited<I, C = ()> {
    bytes: Vec<u8>,
    places: Vec<(u64, Place)>,
    has_moved: bool,
    context: C,
    set: PhantomData<fn() -> I>,
}

impl<I: Reborrow, C: Clone> Edited<I, C> {
    /// The new code, in the context of the old.
    pub fn body(&self) -> Body<'_, I::At<'_>, C> {
        let mut body = Body::in_context(&self.bytes, self.context.clone());
        body.has_moved = self.has_moved;
        body
    }

    /// What has taken the place of the instruction that started at `old`, or of the code's end. It is
    /// empty for an instruction that was deleted, and `None` where none started.
    pub fn moved(&self, old: u64) -> Option<Place> {
        moved(&self.places, old)
    }

    /// The new target for a side table's `old` one, unless its instruction was deleted.
    ///
    /// # Errors
    ///
    /// If no instruction started there, or the target's type cannot hold the new position.
    pub fn follow<N: Integer + Copy, const SCALE: i32>(
        &self,
        old: Abs<N, SCALE>,
    ) -> Result<Option<Abs<N, SCALE>>, Error> {
        let is_deleted = old.resolve(NOWHERE).is_some_and(|position| {
            self.moved(position).is_some_and(|place| place.size() == 0)
                && self.places.last().is_some_and(|&(end, _)| position < end)
        });
        if is_deleted { Ok(None) } else { self.follow_or_next(old).map(Some) }
    }

    /// As [`follow`](Self::follow), but a target on a deleted instruction goes to what follows that, as
    /// a branch does. This suits the ends of a range, and entry points.
    ///
    /// # Errors
    ///
    /// As [`follow`](Self::follow).
    pub fn follow_or_next<N: Integer + Copy, const SCALE: i32>(
        &self,
        old: Abs<N, SCALE>,
    ) -> Result<Abs<N, SCALE>, Error> {
        let place = old.resolve(NOWHERE).and_then(|position| self.moved(position)).ok_or(ASTRAY)?;
        let number = Abs::<N, SCALE>::ADDRESSING.number_for(place.start().into(), NOWHERE)?;
        Ok(Abs::new(convert(number)?))
    }
}

impl<I, C> fmt::Debug for Edited<I, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edited").field("bytes", &self.bytes.len()).finish_non_exhaustive()
    }
}
