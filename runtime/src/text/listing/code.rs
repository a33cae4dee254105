//! The lines of one run of instructions: all the code, or one body.

use alloc::collections::btree_map;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::iter::Peekable;
use core::mem::{replace, take};
use core::slice;

use super::aiming::Aiming;
use super::data::write_units;
use super::known_lines::{Key, KnownSet};
use super::lister::{Layout, Lister};
use super::plan::Plan;
use super::side_tables::Beside;
use super::survey::{Code, Part, Survey};
use super::wording::{Reassembly, Wording};
use crate::error::{Error, ErrorKind};
use crate::operand::Place;
use crate::reflect::display::print;
use crate::reflect::flow::{Branches, for_each_placed};
use crate::schema::Variant;
use crate::set::{Context, Decoder, Instruction, InstructionSet, StreamOfSet};
use crate::stream::{Geometry, Reader};
use crate::text::Dialect;
use crate::text::assembler::checked_address;

/// A run of instructions, as a graph needs it.
pub(crate) struct Outline {
    pub(crate) name: String,
    pub(crate) lines: Vec<Line>,
    pub(crate) branches: Branches,
    pub(crate) end: u64,
}

pub(crate) struct Line {
    pub(crate) at: Place,
    pub(crate) label: Option<String>,
    pub(crate) text: String,
    pub(crate) is_terminator: bool,
}

/// Where some code stands in its listing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// It is all of the text, and can have data and an origin.
    Whole,
    AfterLabel,
    InBraces,
}

/// What is still to go between the lines.
struct Marks<'m> {
    labels: Peekable<btree_map::Iter<'m, u64, Vec<String>>>,
    entries: Peekable<slice::Iter<'m, (u64, String)>>,
    next: u64,
}

impl<D: Dialect> Lister<'_, D> {
    /// Lists code that is in no file.
    pub(super) fn flat_code<I: InstructionSet>(
        &mut self,
        mut code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
    ) -> Result<(), Error> {
        if let Some(base) = self.style.base {
            checked_address::<StreamOfSet<I>>(base.into())?;
            code = if StreamOfSet::<I>::PACKED { code } else { code.moved_to(base) };
        }
        let end = code.position() + code.remaining();
        if self.style.entries.iter().any(|entry| !(code.position()..end).contains(entry)) {
            return Err(Error::invalid(
                "an entry point lies outside the code; give the address that the code is loaded at",
            ));
        }
        let has_optional =
            I::SET.spellings.is_some_and(|all| all.variants.iter().any(|it| it.is_optional));
        (self.is_flat, self.takes_optional) = (true, has_optional && self.style.spellings);
        let beside = Beside { labels: Rc::new(self.style.labels.clone()), ..Beside::default() };
        self.code::<I>(code, context, &beside, Some(I::SET.name.into()), Standing::Whole)?;
        let is_whole = code.at(end).is_none_or(|rest: Reader<'_, _>| rest.is_empty());
        if is_whole {
            Ok(())
        } else {
            Err(Error::from(ErrorKind::UnexpectedEnd).at::<StreamOfSet<I>>(end))
        }
    }

    /// Lists `code` one level deeper. If outlines are wanted, its own gets this `name`.
    pub(super) fn code<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        beside: &Beside,
        name: Option<String>,
        standing: Standing,
    ) -> Result<(), Error> {
        let (survey, aiming) = self.survey_code::<I>(code, context, beside, standing);
        let outer =
            (replace(&mut self.aiming, aiming), self.at, replace(&mut self.outline_name, name));
        (self.indent, self.nesting) = (self.indent + 1, self.nesting + 1);
        let listed = match self.outlines {
            None => self.lines::<I>(code, context, &survey, beside, standing),
            Some(_) => self.outline::<I>(code, context()),
        };
        (self.indent, self.nesting) = (self.indent - 1, self.nesting - 1);
        (self.aiming, self.at, self.outline_name) = outer;
        listed
    }

    #[inline(never)]
    fn survey_code<I: InstructionSet>(
        &self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        beside: &Beside,
        standing: Standing,
    ) -> (Survey, Aiming) {
        let is_text = self.outlines.is_none();
        let mut survey = match standing {
            Standing::Whole if is_text => Survey::of_whole::<I>(code, context, self.style),
            _ if beside.labels.is_empty() && !const { I::KIND.has_branch(true) } => {
                return Default::default();
            }
            _ => Survey::of_body::<I>(code, context()),
        };
        // An assembler would start these bits elsewhere, so only the stored numbers hold.
        if StreamOfSet::<I>::PACKED && code.position() != 0 && is_text {
            survey.aimed.clear();
            return (survey, Aiming::default());
        }
        if !self.style.names_targets {
            survey.landings.clear();
        }
        let mut aiming = Aiming::new(&mut survey, &beside.labels, is_text);
        aiming.shows_addresses =
            !self.conventions.is_usual || self.style.base.is_some() && standing == Standing::Whole;
        if standing != Standing::Whole {
            aiming.constants = Rc::default();
        }
        (survey, aiming)
    }

    /// Plans the lines, and writes what goes before them.
    #[inline(never)]
    fn prepare<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        survey: &Survey,
        standing: Standing,
    ) -> (usize, Plan) {
        let known = KnownSet::place_of::<I>(&mut self.known_sets, self.indent);
        let is_rigid = self.known_sets.get(known).is_some_and(|set| set.is_rigid);
        if standing == Standing::Whole {
            let has_origin =
                !StreamOfSet::<I>::PACKED && (self.style.base.is_some() || code.position() != 0);
            self.head(I::SET, has_origin.then(|| code.position()));
        }
        self.rehearsal.set_mode(context().version(), self.takes_optional);
        if survey.aimed.is_empty() {
            return (known, Plan::new());
        }
        let plan = self.plan::<I>(code, context, survey, is_rigid).or_else(|| {
            self.aiming = Aiming::default();
            self.plan::<I>(code, context, survey, is_rigid)
        });
        self.rehearsal.restart(self.conventions, 0, false);
        (known, plan.unwrap_or_default())
    }

    fn lines<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        survey: &Survey,
        beside: &Beside,
        standing: Standing,
    ) -> Result<(), Error> {
        let labels = Rc::clone(&self.aiming.labels);
        let (known, plan) = self.prepare::<I>(code, context, survey, standing);
        let mut marks = Marks {
            labels: labels.iter().peekable(),
            entries: beside.entries.iter().peekable(),
            next: 0,
        };
        let first = if StreamOfSet::<I>::PACKED { 0 } else { code.position() };
        let mut plan = plan.iter().peekable();
        let mut reassembly = Reassembly::<I>::new(context(), first);
        let sees_tables = self.scopes.last().is_some_and(|scope| scope.sees_tables);
        let keeps_lines = const { KnownSet::may_keep_lines::<I, D>() }
            && !sees_tables
            && self.known_sets.get(known).is_some_and(|it| it.is_rigid);
        survey.for_each_part::<I>(
            code,
            context(),
            #[inline(always)]
            |part| {
                let (Part::Op(_, units, _) | Part::Data(units, _)) = part;
                let start = units.position();
                if start >= marks.next {
                    self.marks(start, &mut marks);
                }
                let (op, ahead) = match part {
                    Part::Op(op, _, ahead) => (op, ahead),
                    Part::Data(_, error) => {
                        reassembly.position += units.remaining();
                        self.data(I::SET, units, error);
                        return Ok(());
                    }
                };
                let planned = plan.next_if(|it| it.0 == start);
                let key = (keeps_lines && planned.is_none())
                    .then(|| Key::of(op, ahead, units.peek_bytes().len()))
                    .flatten();
                if let Some(line) = key.and_then(|key| self.known_sets.get(known)?.line(key)) {
                    self.text.push_str(line);
                } else {
                    let shown = if standing == Standing::InBraces {
                        code.file_offset(start)
                    } else {
                        start
                    };
                    self.line::<I>(
                        op,
                        units,
                        planned.map(|it| it.1),
                        (known, key, shown),
                        &mut reassembly,
                    )?;
                }
                reassembly.pass(op, units.remaining());
                Ok(())
            },
        )?;
        self.marks(code.position() + code.remaining(), &mut marks);
        Ok(())
    }

    /// Lists one instruction, whose offset is `shown`. With a `key` the line is kept for the next like it.
    #[inline(never)]
    fn line<I: InstructionSet>(
        &mut self,
        op: &I::Op<'_>,
        units: Code<'_, I>,
        planned: Option<Option<Wording>>,
        (known, key, shown): (usize, Option<Key>, u64),
        reassembly: &mut Reassembly<I>,
    ) -> Result<(), Error> {
        self.at = Place::new(units.position(), units.position() + units.remaining());
        let (start, wording) = (
            self.text.len(),
            planned.unwrap_or_else(|| self.wording::<I>(op, units, known, reassembly)),
        );
        let Some(wording) = wording else {
            self.pin_labels(I::SET, op);
            self.units(I::SET, units);
            let mut text = self.apart(|out| print(op, out));
            text.extend(self.damage_in(op).map(|error| alloc::format!(": {error}")));
            self.comment(shown, Some(text));
            self.text.push('\n');
            return Ok(());
        };
        self.start_line(self.indent);
        self.instruction(op, wording, units.remaining(), Layout::Instruction)?;
        if self.style.offsets || self.style.units {
            let mut digits = String::new();
            write_units(units, ["", if StreamOfSet::<I>::PACKED { "" } else { " " }], &mut digits);
            self.comment(shown, self.style.units.then_some(digits));
            self.text.push('\n');
            return Ok(());
        }
        self.text.push('\n');
        if let Some((key, set)) = key.zip(self.known_sets.get_mut(known)) {
            set.keep_line(key, self.text.get(start..).unwrap_or_default());
        }
        Ok(())
    }

    /// That of a line that depends on no other.
    #[inline]
    fn wording<I: InstructionSet>(
        &mut self,
        op: &I::Op<'_>,
        units: Code<'_, I>,
        known: usize,
        reassembly: &mut Reassembly<I>,
    ) -> Option<Wording> {
        if !self.is_known_doubtful::<I>(known, op.__index().into(), op.variant())
            && self.damage_in(op).is_none()
            && reassembly.gives(op, units)
        {
            return Some(Wording::default());
        }
        let wording = self.find_wording::<I>(op, units, &[], reassembly);
        self.rehearsal.forget_lines();
        wording
    }

    #[inline]
    fn is_known_doubtful<I: InstructionSet>(
        &mut self,
        known: usize,
        index: usize,
        variant: &Variant,
    ) -> bool {
        if let Some(&Some(is_doubtful)) =
            self.known_sets.get(known).and_then(|set| set.doubts.get(index))
        {
            return is_doubtful;
        }
        let is_doubtful = self.is_doubtful(I::SET, variant);
        self.known_sets
            .get_mut(known)
            .and_then(|set| set.doubts.get_mut(index))
            .into_iter()
            .for_each(|it| *it = Some(is_doubtful));
        is_doubtful
    }

    /// Lists the labels and side-table entries at `position`, and notes where the next ones are.
    #[inline(never)]
    fn marks(&mut self, position: u64, Marks { labels, entries, next }: &mut Marks<'_>) {
        for name in labels.next_if(|label| *label.0 == position).iter().flat_map(|label| label.1) {
            self.start_line(self.indent - 1);
            self.text.extend([name, ":\n"]);
        }
        while let Some((_, entry)) = entries.next_if(|entry| entry.0 == position) {
            self.start_line(self.indent);
            self.text.extend([entry, "\n"]);
        }
        let nearest = [labels.peek().map(|label| *label.0), entries.peek().map(|entry| entry.0)];
        *next = nearest.into_iter().flatten().min().unwrap_or(u64::MAX);
    }

    fn outline<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: I::Start,
    ) -> Result<(), Error> {
        let (mut lines, mut branches, mut inner) = (Vec::new(), Branches::new(I::SET), Ok(()));
        let place = self.outlines.as_ref().map_or(0, Vec::len);
        let end = for_each_placed(Decoder::<I::Op<'_>>::new(code, context), |op, at| {
            self.at = at;
            branches.add(op, at);
            let label = self.aiming.labels.get(&at.start()).and_then(|all| all.first()).cloned();
            let text = self.apart(|out| print(op, out));
            lines.push(Line { at, label, text, is_terminator: op.variant().terminator });
            if take(&mut self.has_left_out_body) && inner.is_ok() {
                inner = self.print(Layout::Instruction, |out| print(op, out));
            }
        })?;
        let name = self.outline_name.clone().unwrap_or_default();
        self.outlines.get_or_insert_default().insert(place, Outline { name, lines, branches, end });
        inner
    }
}
