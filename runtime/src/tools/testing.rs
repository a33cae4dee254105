//! Property tests for your own set, in one call. It needs the feature `testing`.
//!
//! ```
//! use opcodec::{Bytes, Fixed, Instruction, List};
//!
//! #[derive(Instruction)]
//! #[op(format = Bytes)]
//! enum Op<'a> {
//!     Shift(#[op(with = Fixed<5>)] u8),
//!     Call(#[op(count = u8)] List<'a, u16>),
//! }
//!
//! let coverage = opcodec::testing::check::<Op>();
//! assert!(coverage.missed.is_empty());
//! ```

#![allow(clippy::panic, reason = "that is how a test fails")]

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use arbitrary::Unstructured;

use crate::reflect::{Draft, Recorder};
use crate::schema::Variant;
use crate::set::StreamOfSet;
use crate::stream::Stored;
use crate::text::{Listing, assemble};
use crate::{Buffer, Decoder, Encoder, Instruction, InstructionSet, Reader, Stream, Value};

const SEED: u64 = 0x6f70_636f_6465;
const SHORTEST_PROGRAM: usize = 16;
const ATTEMPTS_PER_VARIANT: usize = 64;
const LEAST_PROGRAMS: usize = 256;

/// What [`check`] reached.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Coverage {
    /// The instructions that were encoded and read back.
    pub instructions: usize,
    /// The variants for which no operands were found that the encoder takes.
    pub missed: Vec<&'static str>,
}

/// Makes programs of random instructions from a fixed seed, and requires that:
///
/// - what the encoder takes decodes as the same values, and has the size that was predicted;
/// - its listing, with and without field names, assembles to the same units;
/// - a cut or damaged copy decodes without a panic, and what it gives meets the same rules;
/// - the listing of that copy, and of random units, assembles to them, at any load address.
///
/// # Panics
///
/// At the first instruction that breaks a rule, or if none could be encoded.
pub fn check<I: InstructionSet<Start: Default>>() -> Coverage {
    check_in::<I>(Default::default)
}

/// [`check`], with each program starting in the context that `context` gives.
///
/// # Panics
///
/// As [`check`].
pub fn check_in<I: InstructionSet>(context: impl Fn() -> I::Start) -> Coverage {
    let (variants, mut random) = (I::SET.variants, fastrand::Rng::with_seed(SEED));
    let (mut reached, mut instructions) = (BTreeSet::new(), 0);
    let attempts = variants.len() * ATTEMPTS_PER_VARIANT;
    // Each listing has a cost that grows with the set, so a large set gets longer programs, and not more.
    let length =
        SHORTEST_PROGRAM.max(if I::SET.open_ended { 0 } else { attempts / LEAST_PROGRAMS });
    for _ in 0..LEAST_PROGRAMS.max(attempts / length) {
        let (mut encoder, mut program) = (Encoder::new(Buffer::new(), context()), Vec::new());
        for _ in 0..length {
            let index = random.usize(..variants.len());
            let Some(recording) = made_up::<I>(index, &mut random) else { continue };
            if push::<I>(&recording, &mut encoder) {
                reached.insert(index);
                program.push(recording);
                if variants.get(index).is_some_and(ends_program::<I>) {
                    break;
                }
            }
        }
        instructions += program.len();
        read_back::<I>(encoder.buffer().reader(), &program, &context);
        check_listing::<I>(encoder.buffer().reader(), &context);
        check_any::<I>(
            &Vec::from_iter((0..48).map(|_| random.u8(..) >> random.u8(..4))),
            &mut random,
            &context,
        );
        check_damaged::<I>(encoder.into_bytes(), &mut random, &context);
    }
    let missed = variants.iter().enumerate().filter(|(index, _)| !reached.contains(index));
    let missed = missed.map(|(_, variant)| variant.key).collect();
    assert!(instructions > 0, "no instruction of `{}` could be encoded", I::SET.name);
    Coverage { instructions, missed }
}

type Code<'a, I> = Reader<'a, StreamOfSet<I>>;
type Recording = Vec<u8>;

/// A short catch-all and the code after it can read back as a longer instruction.
fn ends_program<I: InstructionSet>(variant: &Variant) -> bool {
    variant.unknown && I::SET.lookahead_bits > 0
}

/// Random operands for the variant at `index`.
fn made_up<I: InstructionSet>(index: usize, random: &mut fastrand::Rng) -> Option<Recording> {
    let (mut bytes, mut draft) = ([0; 512], Draft::new());
    random.fill(&mut bytes);
    // Half of the inputs are ASCII, so that strings are not all cut short.
    let mask = if random.bool() { 0x7f } else { 0xff };
    let bytes = bytes.map(|byte| byte & mask);
    let mut input = Unstructured::new(&bytes);
    for field in draft.variant(I::SET, index).ok()?.fields {
        draft.fill(field.kind, &mut input).ok()?;
    }
    // A type can put its parts in order, as a list of registers does.
    rebuilt::<I>(&draft.recorder.bytes).map(|op| Recorder::of(&op))
}

fn rebuilt<I: InstructionSet>(recording: &[u8]) -> Option<I::Op<'_>> {
    I::__rebuild_op(&mut Stored(Reader::new(recording)))
}

/// Says whether the encoder took the instruction.
fn push<I: InstructionSet>(recording: &[u8], encoder: &mut Encoder<I::Frame, I::Start>) -> bool {
    let Some(op) = rebuilt::<I>(recording) else { return false };
    let (start, predicted) = (encoder.buffer().position(), op.encoded_size(encoder.context()));
    let is_taken = encoder.push(&op).is_ok();
    // Further on, padding can differ.
    if is_taken && start == 0 {
        assert_eq!(predicted, Ok(encoder.buffer().position()), "the size of `{}`", op.display());
    }
    is_taken
}

fn read_back<I: InstructionSet>(
    code: Code<'_, I>,
    program: &[Recording],
    context: impl Fn() -> I::Start,
) {
    let mut decoder = Decoder::<I::Op<'_>>::new(code, context());
    for written in program {
        let text = || rebuilt::<I>(written).map(|op| op.display().to_string()).unwrap_or_default();
        match decoder.next() {
            Some(Ok(op)) if Recorder::of(&op) == *written => {}
            Some(Ok(op)) => panic!("`{}` is read back as `{}`", text(), op.display()),
            Some(Err(error)) => panic!("`{}` is not read back: {error}", text()),
            None => panic!("`{}` is not read back", text()),
        }
    }
    assert!(decoder.next().is_none(), "more is read back than was written");
}

fn check_listing<I: InstructionSet>(code: Code<'_, I>, context: impl Fn() -> I::Start) {
    for field_names in [false, true] {
        check_style::<I>(&Listing::new().field_names(field_names), code, &context);
    }
}

/// Lists any `bytes` with options of chance.
fn check_any<I: InstructionSet>(
    bytes: &[u8],
    random: &mut fastrand::Rng,
    context: impl Fn() -> I::Start,
) {
    let mut style = Listing::new().follow(random.u8(..4) == 0).offsets(random.bool());
    if StreamOfSet::<I>::UNIT_BITS > 1 && random.bool() {
        let base = random.u64(..0x200);
        style = style
            .base(base)
            .label(random.u64(..0x200), "known")
            .data(base + random.u64(..32)..base + random.u64(..16));
    }
    check_style::<I>(&style, Reader::new(bytes), &context);
}

fn check_style<I: InstructionSet>(
    style: &Listing,
    code: Code<'_, I>,
    context: &dyn Fn() -> I::Start,
) {
    let (mut expected, mut text) = (Buffer::new(), String::new());
    assert_eq!(expected.append_units(code), Ok(()));
    assert_eq!(style.write::<I>(code, context, &mut (), &mut text), Ok(()), "after:\n{text}");
    match assemble::<I>(text.as_bytes(), context, &mut ()) {
        Ok(code) => assert_eq!(code.bytes, expected.as_bytes(), "the code of:\n{text}"),
        Err(mistakes) => panic!("a listing does not assemble:\n{mistakes}\n{text}"),
    }
}

fn check_damaged<I: InstructionSet>(
    mut bytes: Vec<u8>,
    random: &mut fastrand::Rng,
    context: impl Fn() -> I::Start,
) {
    let unit_bytes = StreamOfSet::<I>::UNIT_BITS.div_ceil(8) as usize;
    bytes.truncate(random.usize(..=bytes.len() / unit_bytes) * unit_bytes);
    for _ in 0..2 {
        let place = random.usize(..=bytes.len());
        bytes.iter_mut().skip(place).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8));
    }
    check_any::<I>(&bytes, random, &context);
    let (mut encoder, mut program) = (Encoder::new(Buffer::new(), context()), Vec::new());
    let decoded = Decoder::<I::Op<'_>>::new(Reader::new(&bytes), context()).map_while(Result::ok);
    for op in decoded.take_while(|op| crate::reflect::census::of_bodies(op, &mut |_, _| {}).is_ok())
    {
        if let Err(error) = encoder.push(&op) {
            panic!("`{}` is decoded, but cannot be encoded: {error}", op.display());
        }
        program.push(Recorder::of(&op));
        if ends_program::<I>(op.variant()) {
            break;
        }
    }
    read_back::<I>(encoder.buffer().reader(), &program, &context);
    check_listing::<I>(encoder.buffer().reader(), &context);
}
