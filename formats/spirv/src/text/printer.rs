//! The text of one instruction, without its place on the line.

use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Reset};
use opcodec::schema::{Class, Field, Role, Schema};
use opcodec::text::{FloatFormat, push_decimal, push_spaces};
use opcodec::{Instruction, OperandVisitor, Scalar, Value};

use super::friendly::FriendlyNames;
use super::number::print_literal;
use super::outline::Line;
use super::{describes, float, is_id};
use crate::ext::debug_break::DebugBreak;
use crate::ext::debug_printf::DebugPrintf;
use crate::generated::spellings::MASK_NAMES;
use crate::{Id, Op};

pub(super) const RESULT: AnsiColor = AnsiColor::Blue;
const ID: AnsiColor = AnsiColor::Yellow;
const NUMBER: AnsiColor = AnsiColor::Red;
const STRING: AnsiColor = AnsiColor::Green;
/// Bold black. `spirv-dis` writes it as one sequence, and anstyle as two.
pub(super) const OFFSET: &str = "\x1b[1;30m";

pub(super) struct LinePrinter<'o> {
    pub(super) text: Vec<u8>,
    pub(super) names: &'o FriendlyNames,
    pub(super) color: bool,
    pub(super) escapes_controls: bool,
    /// How many bytes of escape sequences were written, which take no column.
    pub(super) unseen: usize,
}

/// The instruction holds something that has no name in `spirv-as`.
pub(super) struct Nameless;

impl LinePrinter<'_> {
    /// Writes the name and the operands other than the result, each after a space.
    #[inline]
    pub(super) fn instruction(&mut self, line: &Line<'_, '_>) -> Result<(), Nameless> {
        match *line.op {
            Op::Constant { result_type, .. } | Op::SpecConstant { result_type, .. } => {
                self.push(" ");
                self.push(line.op.variant().name);
                self.id(result_type);
                self.literal(|text| print_literal(line.literal_type, &line.words[3..], text));
            }
            Op::Switch { selector, default, cases } => {
                self.push(" OpSwitch");
                self.id(selector);
                self.id(default);
                let number_type = line.literal_type;
                let width = number_type.width().div_ceil(32) as usize;
                for (case, words) in cases.iter().zip(line.words[3..].chunks(width + 1)) {
                    self.literal(|text| print_literal(number_type, &words[..width], text));
                    self.id(case.label);
                }
            }
            _ => line.op.visit(self)?,
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub(super) fn spaces(&mut self, count: usize) {
        push_spaces(&mut self.text, count);
    }

    #[inline(always)]
    pub(super) fn painted(&mut self, color: AnsiColor, write: impl FnOnce(&mut Self)) {
        if self.color {
            self.escape_sequence(color.render_fg());
        }
        write(self);
        self.reset_color();
    }

    /// `spirv-dis` resets the colour after each operand, whether or not it had one.
    #[inline(always)]
    fn reset_color(&mut self) {
        if self.color {
            self.escape_sequence(Reset);
        }
    }

    #[cold]
    fn escape_sequence(&mut self, sequence: impl Display) {
        let start = self.text.len();
        // Writing to a vector cannot fail.
        let _ = write!(self.text, "{sequence}");
        self.unseen += self.text.len() - start;
    }

    #[inline(never)]
    pub(super) fn id(&mut self, id: Id) {
        if self.color {
            return self.painted_id(id);
        }
        self.names.write_after(b" %", id, &mut self.text);
    }

    #[cold]
    fn painted_id(&mut self, id: Id) {
        self.push(" ");
        self.painted(ID, |this| this.names.write_after(b"%", id, &mut this.text));
    }

    #[inline(never)]
    pub(super) fn number(&mut self, number: u32) {
        self.instruction_number(number);
        self.reset_color();
    }

    /// It stands in place of a name, and is painted as that would be.
    #[inline(always)]
    pub(super) fn instruction_number(&mut self, number: u32) {
        self.push(" ");
        self.painted(NUMBER, |this| push_decimal(&mut this.text, b"", number.into()));
    }

    fn literal(&mut self, print: impl FnOnce(&mut Vec<u8>)) {
        self.push(" ");
        self.painted(NUMBER, |this| print(&mut this.text));
        self.reset_color();
    }

    pub(super) fn string(&mut self, bytes: &[u8]) {
        let shown = self.escapes_controls.then(|| without_controls(bytes));
        self.push(" \"");
        self.painted(STRING, |this| {
            let mut rest = shown.as_ref().map_or(bytes, |shown| shown.as_bytes());
            while let Some(index) = memchr::memchr2(b'"', b'\\', rest) {
                this.text.extend_from_slice(&rest[..index]);
                this.text.extend_from_slice(&[b'\\', rest[index]]);
                rest = &rest[index + 1..];
            }
            this.text.extend_from_slice(rest);
        });
        self.push("\"");
        self.reset_color();
    }

    #[inline(always)]
    fn operand<T: Value>(&mut self, value: &T) -> Result<(), Nameless> {
        if const { is_id(T::KIND) } {
            return value.visit(&mut IdPrinter(self));
        }
        self.other_operand(value)
    }

    /// One copy for each type of operand, and not for each of the thousands of fields.
    #[inline(never)]
    fn other_operand<T: Value>(&mut self, value: &T) -> Result<(), Nameless> {
        value.visit(self)
    }

    #[inline(never)]
    fn name(&mut self, schema: &'static Schema, index: usize) -> Result<(), Nameless> {
        let variant = &schema.variants[index];
        // SPIRV-Tools has these two sets by number alone.
        let by_number = [DebugPrintf::KIND, DebugBreak::KIND];
        if variant.unknown || by_number.iter().any(|set| describes(schema, *set)) {
            return Err(Nameless);
        }
        if !schema.selected {
            self.push(" ");
            if self.color {
                self.painted_name(schema, variant.name);
            } else {
                self.push(variant.name);
            }
        }
        Ok(())
    }

    #[cold]
    fn painted_name(&mut self, schema: &'static Schema, name: &str) {
        match schema.class {
            _ if describes(schema, Op::KIND) => self.push(name),
            Class::Instructions(_) => self.painted(NUMBER, |this| this.push(name)),
            _ => {
                self.push(name);
                self.reset_color();
            }
        }
    }
}

impl OperandVisitor for LinePrinter<'_> {
    type Error = Nameless;

    #[inline(always)]
    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Nameless> {
        match schema.class {
            Class::Enum | Class::Instructions(_) => self.name(schema, index),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Nameless> {
        if const { is_id(T::KIND) } && field.role() == Some(Role::Def) {
            return Ok(());
        }
        self.operand(value)
    }

    #[inline]
    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Nameless> {
        value.map_or(Ok(()), |value| self.operand(value))
    }

    #[inline]
    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Nameless> {
        elements.try_for_each(|element| self.operand(element.borrow()))
    }

    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Nameless> {
        match scalar {
            Scalar::Unsigned(number) => self.number(number as u32),
            Scalar::Text(text) => self.string(text.as_bytes()),
            Scalar::F32(value) => {
                self.literal(|text| float::print(&FloatFormat::F32, value.to_bits().into(), text));
            }
            _ => return Err(Nameless),
        }
        Ok(())
    }

    #[inline(never)]
    fn flags(&mut self, schema: &'static Schema, bits: u64) -> Result<(), Nameless> {
        let (mut left, mut separator) = (bits, " ");
        if bits == 0 {
            let own =
                MASK_NAMES.iter().find(|&&(mask, _, value)| value == 0 && describes(schema, mask));
            self.push(" ");
            self.push(own.map_or("None", |(_, name, _)| name));
        }
        let mut flags = schema.variants[0].fields.iter();
        while left != 0 {
            let lowest = Some(left.trailing_zeros() as u8);
            let flag = flags.find(|flag| flag.bit == lowest).ok_or(Nameless)?;
            self.push(core::mem::replace(&mut separator, "|"));
            self.push(flag.name);
            left &= left - 1;
        }
        self.reset_color();
        Ok(())
    }
}

/// Prints the number inside an [`Id`].
struct IdPrinter<'p, 'o>(&'p mut LinePrinter<'o>);

impl OperandVisitor for IdPrinter<'_, '_> {
    type Error = Nameless;

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Nameless> {
        let Scalar::Unsigned(id) = scalar else { return Err(Nameless) };
        self.0.id(Id(id as u32));
        Ok(())
    }
}

/// What a terminal would act on becomes its picture, or the replacement character.
fn without_controls(bytes: &[u8]) -> String {
    let picture = |character: char| match character {
        '\n' | '\t' => character,
        '\0'..' ' => char::from_u32(0x2400 + character as u32).unwrap_or_default(),
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    String::from_utf8_lossy(bytes).chars().map(picture).collect()
}
