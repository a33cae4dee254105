//! What a handler can ask for.

use crate::operand::{Integer, Origin, Place, Target};
use crate::schema::Schema;
use crate::set::{Instruction, StreamOf};
use crate::stream::{Geometry, Writer};

/// The longest instruction that prepared code keeps a copy of.
pub(super) const WINDOW_BYTES: usize = 12;

/// What a handler wants next. See [`Interpret`](crate::Interpret) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow<T> {
    /// Go on with the next instruction.
    Continue,
    /// Go on at this position. [`Place::jump`] makes it from a branch target.
    Jump(u64),
    /// End the run with this value.
    Stop(T),
    /// Go on in any body: to call, to return, to throw to a handler or to resume a coroutine.
    Enter {
        /// Its index.
        body: u32,
        /// The position in it.
        position: u64,
    },
    /// Go on with the next instruction, and let another take this one's place. [`Place::replace`] makes it.
    Replace(Replacement),
}

/// An encoded instruction, for [`Flow::Replace`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Replacement {
    pub(super) bytes: [u8; WINDOW_BYTES],
    /// The name of its set, if it has the size of the instruction that it replaces.
    set: Option<&'static str>,
}

impl Replacement {
    #[inline(always)]
    pub(super) fn fits(&self, set: &Schema) -> bool {
        self.set == Some(set.name)
    }
}

impl Place {
    /// A jump to `target`, which is an operand of the instruction at this place.
    #[inline(always)]
    pub fn jump<T, N: Integer + Copy, O: Origin, const SCALE: i32>(
        self,
        target: Target<N, O, SCALE>,
    ) -> Flow<T> {
        Flow::Jump(target.destination(self))
    }

    /// Goes on, and has `op` run at this place from now on. It must have the same size, and do the same
    /// work, since only prepared code takes it up. `Prepared` has an example.
    #[inline]
    pub fn replace<'a, T, I: Instruction<'a, Context: Default>>(self, op: &I) -> Flow<T> {
        self.replace_in(op, &Default::default())
    }

    /// [`replace`](Self::replace), in the context that the code is decoded in.
    #[inline]
    pub fn replace_in<'a, T, I: Instruction<'a>>(self, op: &I, cx: &I::Context) -> Flow<T> {
        const {
            assert!(!StreamOf::<I>::PACKED, "an instruction in a stream of bits cannot be replaced")
        };
        let mut bytes = [0; WINDOW_BYTES];
        let mut writer = Writer::starting_at(&mut bytes, self.start());
        let fits = op.encode_to(&mut writer, cx).is_ok()
            && writer.position() == self.end()
            && writer.byte_length() <= WINDOW_BYTES as u64;
        Flow::Replace(Replacement { bytes, set: fits.then_some(I::SCHEMA.name) })
    }
}
