//! The lines that are no instructions: data, raw units and the head of a listing.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::lister::Lister;
use crate::error::Error;
use crate::reflect::Value;
use crate::reflect::flow::for_each_target;
use crate::reflect::spelling::write_hex;
use crate::schema::{Anchor, Class, Directive, Schema, Syntax};
use crate::stream::{Geometry, Reader, Stream};
use crate::text::Dialect;

const COMMENT_COLUMN: usize = 40;
const BITS_IN_A_LINE: u32 = 64;
/// As many equal units are listed as space, and as many printable bytes as a string.
const LEAST_SPACE: usize = 16;
const LEAST_STRING: usize = 6;
const MOST_STRING: usize = 64;

impl<D: Dialect> Lister<'_, D> {
    /// The first name of a directive that no instruction of `set` hides.
    fn name_of_directive(&self, set: &Schema, wanted: Directive) -> Option<&'static str> {
        let is_free = |name: &&str| set.variants.iter().all(|variant| variant.name != *name);
        self.conventions.all_directives().filter(|it| it.1 == wanted).map(|it| it.0).find(is_free)
    }

    fn start_directive(&mut self, set: &Schema, directive: Directive) {
        self.start_line(self.indent);
        let name = self.name_of_directive(set, directive).unwrap_or(".units");
        self.text.extend([name, " "]);
    }

    fn hex(&mut self, number: u64, bits: u32) {
        let _ = write_hex(self.text, self.conventions.numbers, number, bits);
    }

    /// The names of addresses outside the lines, the `origin`, and what turns optional spellings on.
    pub(super) fn head(&mut self, set: &Schema, origin: Option<u64>) {
        for (&value, name) in self
            .aiming
            .constants
            .clone()
            .iter()
            .flat_map(|(value, names)| names.iter().map(move |it| (value, it)))
        {
            if set.class == Class::Instructions(Syntax::Assignment) {
                self.start_directive(set, Directive::Constant);
                self.text.extend([name, ", "]);
            } else {
                self.text.extend([name, " = "]);
            }
            self.hex(value, 16);
            self.text.push('\n');
        }
        if let Some(origin) = origin {
            self.start_directive(set, Directive::Origin);
            self.hex(origin, 16);
            self.text.push('\n');
        }
        if self.takes_optional {
            self.start_directive(set, Directive::OptionalSpellings(true));
            self.text.pop();
            self.text.push('\n');
        }
    }

    /// Lists data. `error` tells why it is no instruction.
    #[inline(never)]
    pub(super) fn data<S: Stream>(
        &mut self,
        set: &Schema,
        mut rest: Reader<'_, S>,
        mut error: Option<Error>,
    ) {
        while rest.remaining() > 0 {
            let (start, first) = (rest.position(), rest.units().next().unwrap_or(0));
            let count = match (space_at(rest), string_at(rest)) {
                _ if S::PACKED => {
                    self.units(set, rest);
                    rest.remaining()
                }
                (Some(count), _) => {
                    self.start_directive(set, Directive::Space);
                    let _ = write!(self.text, "{count}, ");
                    self.hex(first, S::UNIT_BITS);
                    count
                }
                (_, Some(string)) => {
                    self.start_directive(set, Directive::Data(8));
                    self.text.extend(["\"", string, "\""]);
                    string.len() as u64
                }
                _ => self.numbers(set, rest),
            };
            let _ = rest.skip(count);
            let cause = error.take().map(|error| alloc::format!("{}", error.without_position()));
            if cause.is_some() || self.style.offsets {
                self.comment(start, cause);
            }
            self.text.push('\n');
        }
    }

    /// Writes one line of numbers, and says how many it has.
    fn numbers<S: Stream>(&mut self, set: &Schema, rest: Reader<'_, S>) -> u64 {
        self.start_directive(set, Directive::Data(S::UNIT_BITS));
        let goes_on = |count: &u64| {
            rest.at(rest.position() + count).is_some_and(|it| {
                it.remaining() > 0 && space_at(it).is_none() && string_at(it).is_none()
            })
        };
        let count =
            1 + (1..u64::from((BITS_IN_A_LINE / S::UNIT_BITS).max(4))).take_while(goes_on).count();
        for (index, unit) in rest.units().take(count).enumerate() {
            self.text.push_str(if index == 0 { "" } else { ", " });
            self.hex(unit, S::UNIT_BITS);
        }
        count as u64
    }

    /// Writes a line of raw units, but for its end.
    pub(super) fn units<S: Stream>(&mut self, set: &Schema, units: Reader<'_, S>) {
        self.start_directive(set, Directive::Units);
        write_units(units, ["0x", ", 0x"], self.text);
    }

    /// Raw units do not follow their labels, so these lines refuse an edit that moves one.
    pub(super) fn pin_labels(&mut self, set: &Schema, op: &impl Value) {
        let mut named = Vec::new();
        for_each_target(op, |target| {
            let position = target.resolve(self.at);
            let label = position.and_then(|position| {
                self.aiming
                    .label_for(position)
                    .map(|(name, units)| (String::from(name), position - units))
            });
            named.extend(label.map(|label| (label, target.addressing.anchor == Anchor::Zero)));
        });
        let here = self.conventions.here;
        for ((label, position), is_absolute) in named {
            self.start_directive(set, Directive::Assert);
            let _ = match is_absolute {
                true => write!(self.text, "!({label} - {position})"),
                false => write!(
                    self.text,
                    "!({label} - ({here} + {}))",
                    i128::from(position) - i128::from(self.at.start())
                ),
            };
            let _ = writeln!(
                self.text,
                ", \"{label} has moved, and the units below do not follow it\""
            );
        }
    }

    /// Ends a line with its `offset`, if those are shown, and a `remark`.
    pub(super) fn comment(&mut self, offset: u64, remark: Option<String>) {
        let (line, mark) = (&mut *self.text, self.conventions.comments.first().unwrap_or(&";"));
        let width = line
            .chars()
            .rev()
            .take(COMMENT_COLUMN)
            .take_while(|&character| character != '\n')
            .count();
        let _ = write!(line, "{:1$}{mark}", "", (COMMENT_COLUMN - width).max(1));
        if self.style.offsets {
            let _ = write!(line, " {offset:#06x}{}", if remark.is_some() { ":" } else { "" });
        }
        remark.inspect(|remark| line.extend([" ", remark]));
    }
}

/// The length of a long run of equal units that starts here.
fn space_at<S: Stream>(units: Reader<'_, S>) -> Option<u64> {
    let first = units.units().next();
    let count = units.units().take_while(|&unit| Some(unit) == first).count();
    (count >= LEAST_SPACE).then_some(count as u64)
}

/// The printable text that starts here, in a stream of bytes.
fn string_at<S: Stream>(units: Reader<'_, S>) -> Option<&str> {
    let bytes = Some(units.peek_bytes()).filter(|_| S::UNIT_BITS == 8)?;
    let length = bytes
        .iter()
        .take(MOST_STRING)
        .take_while(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(byte))
        .count();
    str::from_utf8(bytes.get(..length).filter(|_| length >= LEAST_STRING)?).ok()
}

pub(super) fn write_units<S: Stream>(
    units: Reader<'_, S>,
    [first, between]: [&str; 2],
    text: &mut String,
) {
    let digits = S::UNIT_BITS.div_ceil(4) as usize;
    for (index, unit) in units.units().enumerate() {
        let _ = write!(text, "{}{unit:0digits$x}", if index == 0 { first } else { between });
    }
}
