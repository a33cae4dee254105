//! A printer that works out the text between an instruction's numbers only once.
//!
//! Instructions have the same *shape* if they differ only in their integers: they have the same
//! variants, flags, signs, absent operands and lengths of lists. A long listing has few shapes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::pieces::short_decimal;
use super::{Dialect, Printer, Scanner};
use crate::operand::AnyTarget;
use crate::reflect::{OperandVisitor, Scalar, Slot, Value};
use crate::schema::{self, Class, Kind, Schema, Spelling, Syntax, Variant, any_within};
use crate::set::{Body, BodyContext, BodySet, Instruction};

const MOST_SHAPES: usize = 1 << 12;
const MOST_NUMBERS: usize = 64;
/// The longest text that is made from pieces.
const MOST_BYTES: usize = 1024;
const PIECE_BYTES: usize = 32;
const MOST_DIGITS: usize = u64::MAX.ilog10() as usize + 1;
/// The bits that a shape has for the length of a list, or for the width of a mask's value.
const LENGTH_BITS: u32 = 6;
/// Stands for a number while a shape is printed. Like a digit, it counts as part of a word.
const HOLE: &str = "\u{10ffff}";

/// Gives the text of a [`Printer`] with no dialect, and is faster over many instructions.
///
/// ```
/// use opcodec::text::{CachingPrinter, Printer};
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Add { to: u8, step: i8 }
///
/// let (mut printer, mut text) = (CachingPrinter::new(Printer::default()), Vec::new());
/// for add in [Add { to: 1, step: -2 }, Add { to: 30, step: -4 }] {
///     printer.print(&add, &mut text);
///     text.push(b'\n');
/// }
/// assert_eq!(text, b"Add 1, -2\nAdd 30, -4\n");
/// ```
#[derive(Debug)]
pub struct CachingPrinter {
    printer: Printer,
    /// By the address of a set's schema and a shape. Some shapes cannot be printed from pieces.
    pieces: HashMap<(usize, u64), Option<Box<[Piece]>>, RandomState>,
    shape: Shape,
    /// A position in it is taken modulo `MOST_BYTES`, which spares a bounds check.
    room: Box<[u8; MOST_BYTES + PIECE_BYTES]>,
    line: String,
}

/// Some text of a shape, padded for a copy of a fixed size.
#[derive(Debug)]
struct Piece {
    text: [u8; PIECE_BYTES],
    length: u8,
    is_before_number: bool,
}

impl CachingPrinter {
    /// One that prints as `printer` does.
    pub fn new(printer: Printer) -> Self {
        let shape = Shape { bits: 0, width: 0, numbers: [0; MOST_NUMBERS], count: 0 };
        let room = Box::new([0; _]);
        Self { printer, pieces: HashMap::default(), shape, room, line: String::new() }
    }

    /// Appends the text of `op` to `text`, as UTF-8.
    #[inline]
    pub fn print<'a, I: Instruction<'a>>(&mut self, op: &I, text: &mut Vec<u8>) {
        // The leading one tells shapes of different widths apart.
        (self.shape.bits, self.shape.width, self.shape.count) = (1, 1, 0);
        let fits = op.visit(&mut self.shape).is_ok()
            && self.shape.width <= u64::BITS.into()
            && self.shape.count <= MOST_NUMBERS;
        let key = (core::ptr::from_ref(I::SCHEMA).addr(), self.shape.bits);
        if !(fits && self.print_known(key, text)) {
            self.print_in_full(op, fits.then_some(key), text);
        }
    }

    fn print_known(&mut self, key: (usize, u64), text: &mut Vec<u8>) -> bool {
        let Some(Some(pieces)) = self.pieces.get(&key) else { return false };
        let (room, mut numbers, mut end) = (&mut *self.room, self.shape.numbers.iter(), 0);
        let mut put = |bytes: &[u8], length: usize| {
            let start = end % MOST_BYTES;
            if let Some(place) = room.get_mut(start..start + bytes.len()) {
                place.copy_from_slice(bytes);
            }
            end = start + length;
        };
        for piece in pieces {
            put(&piece.text, piece.length.into());
            if piece.is_before_number
                && let Some(&number) = numbers.next()
            {
                if let Some((digits, length)) = short_decimal(number) {
                    put(&digits.to_le_bytes(), length);
                } else {
                    let mut buffer = itoa::Buffer::new();
                    let digits = buffer.format(number).as_bytes();
                    put(digits, digits.len());
                }
            }
        }
        room.get(..end).inspect(|line| text.extend_from_slice(line)).is_some()
    }

    /// Also learns the shape, if it is new.
    #[inline(never)]
    fn print_in_full<'a, I: Instruction<'a>>(
        &mut self,
        op: &I,
        key: Option<(usize, u64)>,
        text: &mut Vec<u8>,
    ) {
        self.line.clear();
        self.printer.print(op, &mut Holes(false), &mut self.line);
        text.extend_from_slice(self.line.as_bytes());
        if let Some(key) = key.filter(|_| self.pieces.len() < MOST_SHAPES) {
            self.pieces.entry(key).or_insert_with(|| {
                self.line.clear();
                self.printer.print(op, &mut Holes(true), &mut self.line);
                let holes = self.line.matches(HOLE).count();
                let fits = self.line.len() + holes * MOST_DIGITS < MOST_BYTES;
                let is_plain = !any_within(I::SCHEMA, op.variant(), &moves_or_spells_numbers);
                // A list in quotes has numbers, but no holes.
                (fits && is_plain && holes == self.shape.count).then(|| pieces_of(&self.line))
            });
        }
    }
}

/// Whether the text can have numbers that are not decimal, or not in the order of the stream.
fn moves_or_spells_numbers(schema: &Schema, variant: &Variant) -> bool {
    let order = variant.template.unwrap_or_default().iter().filter_map(|piece| match *piece {
        schema::Piece::Field(index) | schema::Piece::Optional(_, index) => Some(index),
        _ => None,
    });
    schema.class == Class::Instructions(Syntax::Assignment)
        || !order.is_sorted_by(|one, next| one < next)
        || variant.fields.iter().any(|field| {
            matches!(field.spelling, Spelling::Hex | Spelling::Ranges)
                || field.text_default().is_some()
        })
}

fn pieces_of(line: &str) -> Box<[Piece]> {
    let mut pieces = Vec::new();
    let mut scanner = Scanner::starting_at(line.as_bytes(), 0);
    while let rest @ [_, ..] = scanner.rest() {
        let text = core::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
        let to_hole = memchr::memmem::find(rest, HOLE.as_bytes()).unwrap_or(rest.len());
        let length = scanner.take(to_hole.min(PIECE_BYTES)).len() as u8;
        pieces.push(Piece { text, length, is_before_number: scanner.eat(HOLE.as_bytes()) });
    }
    pieces.into()
}

/// If it is on, it writes a [`HOLE`] in place of the digits of each number.
struct Holes(bool);

impl Dialect for Holes {
    #[inline]
    fn print(&mut self, slot: Slot, number: i128, text: &mut String) -> bool {
        let is_hole = self.0 && matches!(slot.kind, Kind::Unsigned { .. } | Kind::Signed { .. });
        if is_hole {
            text.extend([if number < 0 { "-" } else { "" }, HOLE]);
        }
        is_hole
    }
}

/// An instruction taken apart. The walk fails at a part that is neither shape nor integer.
#[derive(Debug)]
struct Shape {
    /// Each choice in the instruction. The earlier ones decide how many bits the next takes.
    bits: u64,
    width: u64,
    numbers: [u64; MOST_NUMBERS],
    count: usize,
}

impl Shape {
    #[inline(always)]
    fn choice(&mut self, choice: u64, width: u32) {
        self.bits = self.bits << width | choice;
        self.width += u64::from(width);
    }

    #[inline(always)]
    fn length(&mut self, length: u64) -> Result<(), ()> {
        self.choice(length, LENGTH_BITS);
        if length >> LENGTH_BITS == 0 { Ok(()) } else { Err(()) }
    }

    #[inline(always)]
    fn number(&mut self, number: u64) {
        if let Some(place) = self.numbers.get_mut(self.count % MOST_NUMBERS) {
            *place = number;
        }
        self.count += 1;
    }
}

impl OperandVisitor for Shape {
    type Error = ();

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), ()> {
        match scalar {
            Scalar::Bool(value) => self.choice(value.into(), 1),
            Scalar::Unsigned(number) => self.number(number),
            Scalar::Signed(number) => {
                self.choice((number < 0).into(), 1);
                self.number(number.unsigned_abs());
            }
            _ => return Err(()),
        }
        Ok(())
    }

    fn target(&mut self, _: AnyTarget) -> Result<(), ()> {
        Err(())
    }

    fn boxed<T: Value>(&mut self, _: &T) -> Result<(), ()> {
        Err(())
    }

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, _: &Body<'_, I, C>) -> Result<(), ()> {
        Err(())
    }

    #[inline(always)]
    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), ()> {
        self.choice(index as u64, schema.variants.len().next_power_of_two().trailing_zeros());
        Ok(())
    }

    #[inline(always)]
    fn flags(&mut self, _: &'static Schema, bits: u64) -> Result<(), ()> {
        let width = u64::BITS - bits.leading_zeros();
        self.length(width.into()).map(|()| self.choice(bits, width))
    }

    #[inline(always)]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), ()> {
        self.choice(value.is_some().into(), 1);
        value.map_or(Ok(()), |value| value.visit(self))
    }

    #[inline]
    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), ()> {
        self.length(elements.len() as u64)?;
        elements.try_for_each(|element| element.borrow().visit(self))
    }
}
