//! Making the bodies of a recorded value, each in the context that its place gives it.
//!
//! Only a field's attributes know that context. So the value is first encoded with empty bodies and
//! decoded again, which tells all contexts. Each body is then made once, however deep it lies.

use alloc::vec::{self, Vec};

use super::edit::NOWHERE;
use super::labels::Failure;
use super::{Builder, Built, GUESSES};
use crate::error::Error;
use crate::operand::{Aim, AnyTarget, Place};
use crate::reflect::rewrite::{Changes, DAMAGED, rewrite};
use crate::reflect::{OperandVisitor, Recorder, Value};
use crate::schema::Kind;
use crate::set::{Body, BodyContext, BodySet, File, FileError, Instruction, InstructionSet};
use crate::stream::{Buffer, Stored};

/// What the side tables of a new body must be told.
pub(crate) enum Moves {
    None,
    /// Their targets are labels, which have these positions.
    #[cfg(feature = "text")]
    Labels(Vec<Option<u64>>),
    /// The body has a mistake that is already reported.
    #[cfg(feature = "text")]
    Failed,
    /// Their targets are old positions. Each has its new place.
    Places(Vec<(u64, Place)>),
}

pub(crate) trait MakeBody {
    /// The code that `old` stands for, in `context`.
    fn make<I: BodySet<C>, C: BodyContext>(
        &mut self,
        old: Body<'_, I, C>,
        context: &C,
    ) -> Result<(Vec<u8>, Moves), Error>;
}

/// Copies a body, or encodes it anew if its context changes.
pub(crate) struct Conversion;

impl MakeBody for Conversion {
    fn make<I: BodySet<C>, C: BodyContext>(
        &mut self,
        old: Body<'_, I, C>,
        context: &C,
    ) -> Result<(Vec<u8>, Moves), Error> {
        if old.bytes().is_empty() || old.context() == context {
            return Ok((old.bytes().into(), Moves::None));
        }
        let (Built { bytes, .. }, places) = old.edit_for(context, &mut |op, _, code| {
            code.record(op);
            Ok(())
        })?;
        Ok((bytes, Moves::Places(places)))
    }
}

/// Empties each body, and puts a guess in the place of each label.
struct Emptying<'r> {
    guess: i128,
    bodies: Vec<&'r [u8]>,
}

impl<'r> Changes<'r> for Emptying<'r> {
    fn branch(&mut self, target: AnyTarget) -> Result<Aim<i128>, Error> {
        Ok(Aim::Number(target.number().unwrap_or(self.guess)))
    }

    fn place(&mut self, target: AnyTarget, _: usize) -> Result<Aim<i128>, Error> {
        self.branch(target)
    }

    fn body(&mut self, old: &'r [u8], out: &mut Recorder) {
        self.bodies.push(old);
        out.empty_body(0);
    }
}

/// The bodies of one value, from old to new.
struct Making<'r, 'm, M> {
    old: vec::IntoIter<&'r [u8]>,
    maker: &'m mut M,
    /// The recording of each new body.
    made: Vec<(Vec<u8>, Moves)>,
    placed: usize,
}

impl<M: MakeBody> OperandVisitor for Making<'_, '_, M> {
    type Error = Error;

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, empty: &Body<'_, I, C>) -> Result<(), Error> {
        let old = self.old.next().and_then(|old| Body::<I, C>::restore(&mut Stored::new(old)));
        let (bytes, moves) = self.maker.make(old.ok_or(DAMAGED)?, empty.context())?;
        self.made.push((
            Recorder::of(&Body::<I, C>::in_context(&bytes, empty.context().clone())),
            moves,
        ));
        Ok(())
    }
}

impl<M> Changes<'_> for Making<'_, '_, M> {
    fn place(&mut self, target: AnyTarget, body: usize) -> Result<Aim<i128>, Error> {
        let position = match (&self.made.get(body).ok_or(DAMAGED)?.1, target.aim) {
            (Moves::Places(places), _) => {
                let moved = target.resolve(NOWHERE).and_then(|old| super::edit::moved(places, old));
                moved
                    .ok_or(Error::invalid(
                        "a side table names a place where no instruction starts",
                    ))?
                    .start()
            }
            #[cfg(feature = "text")]
            (Moves::Labels(positions), Aim::Label(label)) => {
                positions.get(label.index as usize).copied().flatten().ok_or(DAMAGED)?
            }
            #[cfg(feature = "text")]
            (Moves::Failed, _) => return Ok(Aim::Number(0)),
            (_, Aim::Label(_)) => {
                return Err(Error::invalid("a side table takes positions, and no labels"));
            }
            (_, number) => return Ok(number),
        };
        target.addressing.number_for(position.into(), NOWHERE).map(Aim::Number)
    }

    fn body(&mut self, _: &[u8], out: &mut Recorder) {
        out.bytes.extend(self.made.get(self.placed).map_or(&[][..], |(recording, _)| recording));
        self.placed += 1;
    }
}

/// The `recording` of a value with the bodies that `maker` makes. `encode` takes the recording of the
/// value with empty bodies, and `visit` decodes what that gives.
fn with_bodies<'r, 'm, M: MakeBody, E: From<Error>>(
    kind: Kind,
    recording: &'r [u8],
    maker: &'m mut M,
    encode: impl Fn(&[u8]) -> Result<Vec<u8>, E>,
    visit: impl FnOnce(&[u8], &mut Making<'r, 'm, M>) -> Result<(), E>,
) -> Result<Vec<u8>, E> {
    let attempt = |guess| {
        let mut emptying = Emptying { guess, bodies: Vec::new() };
        let emptied = rewrite(kind, recording, &mut emptying)?;
        let encoded = if emptying.bodies.is_empty() { Vec::new() } else { encode(&emptied)? };
        Ok::<_, E>((encoded, emptying.bodies))
    };
    let [first, second] = GUESSES;
    let (encoded, bodies) = attempt(first).or_else(|_| attempt(second))?;
    if bodies.is_empty() {
        return Ok(recording.into());
    }
    let mut making = Making { old: bodies.into_iter(), maker, made: Vec::new(), placed: 0 };
    visit(&encoded, &mut making)?;
    Ok(rewrite(kind, recording, &mut making)?)
}

/// The bytes of the file with this `recording`, with the bodies that `maker` makes.
pub(crate) fn make_file<F: File>(
    recording: &[u8],
    maker: &mut impl MakeBody,
) -> Result<Vec<u8>, FileError> {
    let encode = |recording: &[u8]| {
        F::__rebuild_file(&mut Stored::new(recording)).ok_or(DAMAGED)?.__as_it_is()
    };
    encode(&with_bodies(F::KIND, recording, maker, encode, |bytes, making| {
        Ok(F::from_bytes(bytes)?.visit(making)?)
    })?)
}

impl<I: InstructionSet> Builder<I> {
    /// Records each instruction again, with the bodies that `maker` makes.
    pub(super) fn make_bodies(
        &mut self,
        mut context: I::Start,
        maker: &mut impl MakeBody,
    ) -> Result<(), Failure> {
        let old = Self { recorded: self.recorded.take_items(), set: self.set };
        for index in 0..old.recorded.items.len() {
            let recording = old.recorded.recording(index).0.peek_bytes();
            let made =
                make_instruction::<I>(recording, &context, maker).map_err(|it| (index, it))?;
            let op = I::__rebuild_op(&mut Stored::new(&made)).ok_or((index, DAMAGED))?;
            op.update(&mut context);
            self.record(&op);
        }
        self.recorded.recorder.has_bodies = false;
        Ok(())
    }
}

/// The `recording` of an instruction with the bodies that `maker` makes.
pub(crate) fn make_instruction<I: InstructionSet>(
    recording: &[u8],
    context: &I::Start,
    maker: &mut impl MakeBody,
) -> Result<Vec<u8>, Error> {
    let encode = |recording: &[u8]| {
        let op = I::__rebuild_op(&mut Stored::new(recording)).ok_or(DAMAGED)?;
        let mut buffer = Buffer::new();
        buffer.append(|writer| op.encode_to(writer, context)).map_err(Error::without_position)?;
        Ok(buffer.into_bytes())
    };
    let made = with_bodies(I::KIND, recording, maker, encode, |bytes, making| {
        I::Op::peek(&crate::Reader::new(bytes), context)?.visit(making)
    });
    let variant = Stored::new(recording).unsigned().and_then(|it| I::SET.variants.get(it as usize));
    made.map_err(
        |error| if error.instruction().is_some() { error } else { error.in_instruction(variant) },
    )
}
