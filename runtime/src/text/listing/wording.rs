//! Finding the plainest line that the assembler turns into an instruction's own units.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::mem::{replace, take};

use super::lister::{Layout, Lister, Naming};
use super::survey::Code;
use crate::__private::SpellingVisitor;
use crate::builder::items::Stretch;
use crate::error::Error;
use crate::operand::Place;
use crate::reflect::display::print;
use crate::reflect::spelling::syntax_of;
use crate::reflect::{Recorder, Value, census};
use crate::schema::{Class, Piece, Schema, Syntax, Variant, reachable};
use crate::set::{Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Stored, Stream, Writer};
use crate::text::Dialect;

/// An encoder wants this much room after any instruction.
const SPARE_BYTES: usize = 72;

/// How an instruction is written.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Wording {
    /// Whether it has its preferred spelling.
    is_spelled: bool,
    /// Whether templates show their marks, and operands the names of their variants.
    marks: bool,
    names: bool,
    /// The parts of the mark before it. Forms count from 1.
    pub(super) size: bool,
    variant: bool,
    form: u16,
    /// Whether it has a body, so that no assembler has tried it.
    pub(super) has_body: bool,
}

/// Tells which instructions an assembler would encode as they are.
pub(super) struct Reassembly<I: InstructionSet> {
    /// The context and the position that it would have after the lines so far.
    pub(super) context: I::Start,
    pub(super) position: u64,
    room: Vec<u8>,
}

impl<I: InstructionSet> Reassembly<I> {
    pub(super) fn new(context: I::Start, position: u64) -> Self {
        Self { context, position, room: Vec::new() }
    }

    #[inline]
    pub(super) fn pass(&mut self, op: &I::Op<'_>, units: u64) {
        op.update(&mut self.context);
        self.position += units;
    }

    /// Whether the parts of `op` give its `units`.
    #[inline]
    pub(super) fn gives(&mut self, op: &I::Op<'_>, units: Code<'_, I>) -> bool {
        let Self { context, position, room } = self;
        if StreamOfSet::<I>::UNIT_BITS == 8 {
            return encodes_as::<I>(op, Stretch::NONE, (*position, context), units, room);
        }
        // Text has only the parts of a value, and not, say, the padding after a string.
        I::__rebuild_op(&mut Stored::new(&Recorder::of(op))).is_some_and(|op| {
            encodes_as::<I>(&op, Stretch::NONE, (*position, context), units, room)
        })
    }
}

#[inline]
fn encodes_as<I: InstructionSet>(
    op: &I::Op<'_>,
    stretch: Stretch,
    (position, context): (u64, &I::Start),
    units: Code<'_, I>,
    room: &mut Vec<u8>,
) -> bool {
    let needed = if StreamOfSet::<I>::PACKED {
        units.remaining() as usize / 8 + 2
    } else {
        units.peek_bytes().len()
    } + SPARE_BYTES;
    if room.len() < needed {
        room.resize(needed, 0);
    }
    let mut writer = Writer::starting_at(room, position);
    stretch.apply(&mut writer);
    let written = op.encode_to(&mut writer, context).ok().and_then(|()| writer.read_back(position));
    written.is_some_and(|written| match StreamOfSet::<I>::PACKED {
        true => written.units().eq(units.units()),
        false => written.peek_bytes().iter().eq(units.peek_bytes()),
    })
}

/// Whether a type's text could be read in more than one way.
fn is_ambiguous(schema: &Schema) -> bool {
    let is_doubtful = |variant: &Variant| {
        let shares_name =
            || schema.variants.iter().filter(|it| it.name == variant.name).count() > 1;
        variant.template.is_some()
            || schema.class != Class::Mask
                && !variant.encodings.iter().all(|it| it.versions == (0..=u32::MAX))
                && shares_name()
            || variant.key != variant.name
    };
    !schema.is_kept_width() && schema.variants.iter().any(is_doubtful)
}

/// Whether `test` holds for a variant or for one of a type inside it.
fn any_inside(variant: &Variant, test: impl Fn(&Schema) -> bool) -> bool {
    variant
        .fields
        .iter()
        .filter_map(|field| field.kind.schema_within())
        .flat_map(reachable)
        .any(test)
}

/// It prints the first spelling that counts.
impl<D: Dialect> SpellingVisitor for Lister<'_, D> {
    fn visit<T: Value>(&mut self, spelled: &T, is_optional: bool) -> bool {
        (self.takes_optional || !is_optional) && print(spelled, self).is_ok()
    }
}

impl<D: Dialect> Lister<'_, D> {
    /// Whether only the assembler can tell what the plain text of this variant gives.
    pub(super) fn is_doubtful(&mut self, set: &'static Schema, variant: &Variant) -> bool {
        !self.conventions.is_usual
            || set.spellings.is_some()
            || variant.template.is_some()
            || variant.name.ends_with('.')
            || self.rehearsal.is_shared(set, variant.name)
            || any_inside(variant, is_ambiguous)
    }

    /// Why a body of `op` does not decode. In code that is in no file, `op` is then listed as units.
    #[inline]
    pub(super) fn damage_in<'a, I: Instruction<'a>>(&self, op: &I) -> Option<Error> {
        let is_asked = const { I::KIND.may_hold_body() } && self.is_flat && self.nesting == 1;
        is_asked.then(|| census::of_bodies(op, &mut |_, _| {}).err()).flatten().map(|it| it.error())
    }

    /// Writes `op`, which has this `size`. It fails if `op` has no such spelling.
    #[inline]
    pub(super) fn instruction<'a, I: Instruction<'a>>(
        &mut self,
        op: &I,
        wording: Wording,
        size: u64,
        layout: Layout,
    ) -> Result<(), Error> {
        if wording.variant || wording.size || wording.form > 0 {
            self.write_mark(op.variant(), wording, size);
        }
        let naming = match wording {
            Wording { has_body: true, .. } => Naming::WhereNeeded,
            Wording { names: true, .. } => Naming::Always,
            _ => Naming::Never,
        };
        let outer = (
            replace(&mut self.naming, naming),
            replace(&mut self.shows_marks, wording.marks),
            replace(
                &mut self.has_no_commas,
                const { matches!(syntax_of(I::KIND), Syntax::Assignment) },
            ),
        );
        let printed = self.print(layout, |lister| match wording.is_spelled {
            true => op.__spellings(lister).then_some(()).ok_or(fmt::Error),
            false => print(op, lister),
        });
        (self.naming, self.shows_marks, self.has_no_commas) = outer;
        printed
    }

    #[cold]
    fn write_mark(&mut self, variant: &Variant, wording: Wording, size: u64) {
        let parts = [
            wording.variant.then(|| variant.key.into()),
            (wording.form > 0).then(|| alloc::format!("form {}", wording.form)),
            wording.size.then(|| alloc::format!("size {size}")),
        ];
        let _ = write!(
            self.text,
            "{{{}}} ",
            Vec::<String>::from_iter(parts.into_iter().flatten()).join(", ")
        );
    }

    /// The first wording that gives the `units` of `op`, which the rehearsal then has as its last line.
    /// `starts` has the address of each of its items.
    #[inline(never)]
    pub(super) fn find_wording<I: InstructionSet>(
        &mut self,
        op: &I::Op<'_>,
        units: Code<'_, I>,
        starts: &[u64],
        reassembly: &mut Reassembly<I>,
    ) -> Option<Wording> {
        let (outer, was_plain, had_body) = (
            replace(self.text, take(&mut self.spare)),
            replace(&mut self.is_plain, true),
            take(&mut self.has_left_out_body),
        );
        let found = self.try_wordings(op, units, starts, reassembly);
        (self.spare, self.is_plain, self.has_left_out_body) =
            (replace(self.text, outer), was_plain, had_body);
        found
    }

    fn try_wordings<I: InstructionSet>(
        &mut self,
        op: &I::Op<'_>,
        units: Code<'_, I>,
        starts: &[u64],
        reassembly: &mut Reassembly<I>,
    ) -> Option<Wording> {
        let (variant, mut plain) = (op.variant(), Wording::default());
        let mut attempt =
            |lister: &mut Self, wording| lister.try_wording(op, wording, units, starts, reassembly);
        let spelled = Wording { is_spelled: true, ..plain };
        let preferred = match self.style.spellings.then(|| attempt(self, spelled)).flatten() {
            Some(true) => return Some(spelled),
            Some(false) => spelled,
            None => plain,
        };
        if attempt(self, plain) == Some(true) {
            return Some(plain);
        }
        if self.has_left_out_body {
            (plain.has_body, plain.variant) = (true, variant.key != variant.name);
            return (self.damage_in(op).is_none() && reassembly.gives(op, units)).then_some(plain);
        }
        let is_mark = |piece: &Piece| matches!(piece, Piece::Mark(_));
        let has_marks =
            |variant: &Variant| variant.template.unwrap_or_default().iter().any(is_mark);
        let marks =
            has_marks(variant) || any_inside(variant, |it| it.variants.iter().any(has_marks));
        let named = Wording { names: true, marks, ..plain };
        let exact = Wording { variant: variant.key != variant.name, ..named };
        let sized = |wording| Wording { size: true, ..wording };
        let keyed = Wording { variant: exact.variant, ..plain };
        let fixed = [
            Wording { marks, ..plain },
            sized(preferred),
            keyed,
            sized(keyed),
            named,
            sized(named),
            exact,
            sized(exact),
        ];
        let forms = (2..=variant.encodings.len() as u16)
            .flat_map(|form| [Wording { form, ..plain }, Wording { form, ..exact }]);
        fixed
            .into_iter()
            .chain(forms)
            .find(|&wording| wording != plain && attempt(self, wording) == Some(true))
    }

    /// Whether this wording gives the `units`, unless `op` cannot be written so on one line.
    fn try_wording<I: InstructionSet>(
        &mut self,
        op: &I::Op<'_>,
        wording: Wording,
        units: Code<'_, I>,
        starts: &[u64],
        Reassembly { context, position, room }: &mut Reassembly<I>,
    ) -> Option<bool> {
        self.text.clear();
        self.instruction(op, wording, units.remaining(), Layout::OneLine)
            .ok()
            .filter(|()| !self.has_left_out_body)?;
        let at = Place::new(*position, *position + units.remaining());
        let is_right = |again: &I::Op<'_>, stretch| {
            encodes_as::<I>(again, stretch, (at.start(), context), units, room)
        };
        Some(self.rehearsal.try_line::<I>(self.text, (at, starts), context, is_right))
    }
}
