//! Choosing among the variants that a text could mean.
//!
//! Each is tried. The one that reads the most text wins, and then the one that takes the least of it as
//! an expression, so a fixed word or a register beats a label. Those that tie all go on to the layout.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::{Ordering, Reverse};
use core::fmt::Write;
use core::mem::take;
use core::ops::Range;

use super::assembler::Effect;
use super::line::{Line, Outcome, ParseSite};
use super::names::Form;
use super::{Cursor, Mistake, Names};
use crate::operand::Label;
use crate::reflect::Draft;
use crate::reflect::recorder::padded;
use crate::schema::{Class, Directive, Kind, Piece, Schema, Variant, field_at};

/// After this many ties in one line, the first form of each further one is taken.
const MOST_FORKS: usize = 64;
/// The forms that a message lists.
const MOST_SHOWN: usize = 24;
const FORMS_ARE: &str = "; the forms are ";

#[derive(Default)]
pub(super) struct Choices {
    /// Whether the layout can choose, so that a tie is kept.
    pub(super) can_fork: bool,
    pub(super) takes_optional: bool,
    /// The only variant that the next instruction may be.
    pub(super) required: Option<u16>,
    pub(super) found: Found,
    /// The forms that are being tried, and those that tie so far. The innermost are last.
    forms: Vec<Form>,
    tied: Vec<Range<usize>>,
    /// Each tie, as its part of `readings`. Those are parts of `recordings`.
    forks: Vec<Range<usize>>,
    readings: Vec<Range<usize>>,
    recordings: Vec<u8>,
    /// The fields of the templates that are being read, each with its part of the draft.
    pub(super) parts: Vec<(u16, Range<usize>)>,
    spare: Vec<u8>,
}

/// What reading has met.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    /// The names, brackets and operators that were read as parts of expressions.
    pub(super) looseness: u32,
    /// Whether a number is too large for its field. That ends no form that is only being tried.
    pub(super) has_misfit: bool,
    /// Whether the recording has placeholders, for expressions or ties.
    pub(super) has_placeholder: bool,
    /// Whether an expression has a name that is not defined yet, and whether all its bytes count.
    pub(super) looks_ahead: bool,
    pub(super) is_wide: bool,
    pub(super) has_body: bool,
    /// Whether it has a number that a name or a table can stand for.
    pub(super) has_symbol: bool,
}

impl Choices {
    pub(super) fn clear(&mut self) {
        self.forks.clear();
        self.readings.clear();
        self.recordings.clear();
    }

    /// The recordings that tie at a placeholder.
    pub(super) fn fork(&self, number: u64) -> impl Iterator<Item = &[u8]> {
        let readings = self.forks.get(number as usize).and_then(|it| self.readings.get(it.clone()));
        readings.unwrap_or_default().iter().filter_map(|it| self.recordings.get(it.clone()))
    }

    /// Takes the `parts` from `first` on, which lie from `start` in `recording`, and orders them by field.
    #[inline]
    pub(super) fn put_in_order(&mut self, first: usize, start: usize, recording: &mut Vec<u8>) {
        let parts = self.parts.get_mut(first..).unwrap_or_default();
        if !parts.is_sorted_by_key(|(index, _)| *index) {
            parts.sort_unstable_by_key(|(index, _)| *index);
            self.spare.clear();
            for (_, part) in parts {
                self.spare.extend_from_slice(recording.get(part.clone()).unwrap_or_default());
            }
            recording.truncate(start);
            recording.extend_from_slice(&self.spare);
        }
        self.parts.truncate(first);
    }

    fn tie(&mut self, recording: &[u8]) {
        let start = self.recordings.len();
        self.recordings.extend_from_slice(recording);
        self.tied.push(start..self.recordings.len());
    }

    /// Records what ties from `first` on: a placeholder for several, or else the first.
    fn record_ties(&mut self, first: usize, draft: &mut Draft) {
        let tied = self.tied.get(first..).unwrap_or_default();
        if tied.len() > 1 && self.can_fork && self.forks.len() < MOST_FORKS {
            let [_, placeholder @ ..] = padded(false, self.forks.len() as u64);
            draft.recorder.bytes.extend_from_slice(&placeholder);
            self.forks.push(self.readings.len()..self.readings.len() + tied.len());
            self.readings.extend_from_slice(tied);
            self.found.has_placeholder = true;
        } else if let Some(only) = tied.first().and_then(|it| self.recordings.get(it.clone())) {
            draft.recorder.bytes.extend_from_slice(only);
        }
        self.tied.truncate(first);
    }
}

/// Where a line stands.
#[derive(Clone, Copy)]
struct Mark<'t> {
    cursor: Cursor<'t>,
    definitions: Cursor<'t>,
    comma_end: usize,
    here: Option<Label>,
    found: Found,
}

/// The greater is the better: whether it was read, how far, how strictly, and whether its numbers fit.
type Rank = (bool, usize, Reverse<u32>, bool);

struct Attempt<'t> {
    rank: Rank,
    form: Form,
    end: Mark<'t>,
    effects: Vec<Effect>,
}

impl<'t> Line<'_, 't> {
    /// An instruction or an enum, which a name or a template tells.
    pub(super) fn named(
        &mut self,
        schema: &'static Schema,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (text, conventions) = (self.cursor.rest(), self.cursor.conventions);
        let (table, choices) = (self.parser.names.table(schema), &mut self.parser.choices);
        let named = table.at_start(text, place.is_suffix, conventions.ignores_case);
        let (mut stems, required) =
            (table.stems_of(text, conventions).peekable(), choices.required.take());
        if let (&[only @ Form { is_spelled: false, .. }], [], None, None) =
            (named, &*table.templated, stems.peek(), required)
        {
            drop(stems);
            return self.form(schema, only, place, draft);
        }
        let start = self.cursor;
        let (first, is_named) = (choices.forms.len(), !named.is_empty());
        let counts = |form: &Form| match required {
            Some(index) => !form.is_spelled && form.index == index,
            None => !form.is_spelled || choices.takes_optional || !form.variant(schema).is_optional,
        };
        choices
            .forms
            .extend(table.templated.iter().chain(named).copied().chain(stems).filter(counts));
        self.prefer_current(schema, first);
        let outcome = match self.parser.choices.forms.get(first..) {
            Some(&[only]) if only.name_length > 0 => self.form(schema, only, place, draft),
            Some([_, ..]) => self.best_form(schema, first, place, draft),
            _ if required.is_some() => {
                Err(self.cursor.expected("the name of the variant in the mark"))
            }
            _ if is_named => Err(turned_off(self.cursor)),
            _ => Err(unknown_name(schema, self.cursor)),
        };
        self.parser.choices.forms.truncate(first);
        outcome.map_err(|mistake| {
            let name_end = start.offset() + { start }.word().len();
            let is_in_suffix = !is_named
                && matches!(schema.class, Class::Instructions(_))
                && mistake.span.start < name_end;
            if is_in_suffix && required.is_none() { unknown_name(schema, start) } else { mistake }
        })
    }

    /// Puts the forms of other versions last. Where no layout will choose, it drops them.
    #[inline]
    fn prefer_current(&mut self, schema: &'static Schema, first: usize) {
        let (choices, version) = (&mut self.parser.choices, self.parser.version);
        let is_foreign = |form: &Form| {
            let encodings = form.variant(schema).encodings;
            !encodings.is_empty() && !encodings.iter().any(|it| it.versions.contains(&version))
        };
        let forms = choices.forms.get_mut(first..).unwrap_or_default();
        if forms.iter().any(is_foreign) {
            forms.sort_by_key(is_foreign);
            let current = forms.iter().take_while(|form| !is_foreign(form)).count();
            if current > 0 && !choices.can_fork {
                choices.forms.truncate(first + current);
            }
        }
    }

    /// A spelling is recorded after the first number that no variant has.
    #[inline]
    fn form(
        &mut self,
        schema: &'static Schema,
        form: Form,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        self.cursor.take(form.name_length.into());
        let spellings = schema.spellings.filter(|_| form.is_spelled);
        spellings.inspect(|_| draft.number(schema.variants.len() as u64));
        self.variant(spellings.unwrap_or(schema), form.index.into(), place, draft)
    }

    /// The same, and then the end of the line if nothing else can follow.
    fn whole_form(
        &mut self,
        schema: &'static Schema,
        form: Form,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        self.form(schema, form, place, draft)?;
        let closes_body = self.parser.depth > 0 && self.cursor.rest().starts_with(b"}");
        if place.follow.is_line_end() && !closes_body {
            self.cursor.expect_line_end()
        } else {
            Ok(())
        }
    }

    #[inline]
    fn mark(&self) -> Mark<'t> {
        let Self { cursor, definitions, comma_end, .. } = *self;
        Mark {
            cursor,
            definitions,
            comma_end,
            here: self.parser.here,
            found: self.parser.choices.found,
        }
    }

    #[inline]
    fn go_to(&mut self, mark: &Mark<'t>) {
        (self.cursor, self.definitions, self.comma_end) =
            (mark.cursor, mark.definitions, mark.comma_end);
        (self.parser.here, self.parser.choices.found) = (mark.here, mark.found);
    }

    /// Runs `read`. If the text is something else, it takes all that back and gives `None`.
    pub(super) fn attempt(
        &mut self,
        draft: &mut Draft,
        read: impl Fn(&mut Self, &mut Draft) -> Outcome,
    ) -> Option<Outcome> {
        let (start, length, first_effect) =
            (self.mark(), draft.recorder.bytes.len(), self.parser.program.attempt());
        let parts = self.parser.choices.parts.len();
        self.cursor.is_quiet = true;
        let (is_read, effects) =
            (read(self, draft).is_ok(), self.parser.program.take_back(first_effect));
        self.cursor.is_quiet = start.cursor.is_quiet;
        if is_read && (start.cursor.is_quiet || !self.parser.choices.found.has_misfit) {
            effects.into_iter().for_each(|effect| self.parser.program.apply(effect));
            return Some(Ok(()));
        }
        draft.recorder.bytes.truncate(length);
        self.parser.choices.parts.truncate(parts);
        self.go_to(&start);
        is_read.then(|| read(self, draft))
    }

    /// Runs `read` on a value that no layout sees, so that it has no ties and no labels in integers.
    pub(super) fn with_one_reading<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer =
            (take(&mut self.parser.choices.can_fork), take(&mut self.parser.program.takes_labels));
        let outcome = read(self);
        (self.parser.choices.can_fork, self.parser.program.takes_labels) = outer;
        outcome
    }

    /// Tries the forms from `first` on.
    fn best_form(
        &mut self,
        schema: &'static Schema,
        first: usize,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Outcome {
        let (start, first_tie) = (self.mark(), self.parser.choices.tied.len());
        let Some(best) = self.try_forms(schema, first, place, draft) else { return Ok(()) };
        let (is_read, reach, _, fits) = best.rank;
        if is_read && (fits || start.cursor.is_quiet) {
            self.go_to(&best.end);
            self.cursor.is_quiet = start.cursor.is_quiet;
            self.parser.choices.found.has_misfit |= start.found.has_misfit;
            best.effects.into_iter().for_each(|effect| self.parser.program.apply(effect));
            self.parser.choices.record_ties(first_tie, draft);
            return Ok(());
        }
        self.parser.choices.tied.truncate(first_tie);
        self.go_to(&start);
        if start.cursor.is_quiet {
            return Err(Mistake { span: reach..reach, message: String::new() });
        }
        let mistake = self.whole_form(schema, best.form, place, draft).err();
        let forms = self.parser.choices.forms.get(first..).unwrap_or_default();
        let is_unknown =
            reach <= { start.cursor }.token_start() && forms.len() < schema.variants.len();
        let mistake = if is_unknown { Some(unknown_name(schema, start.cursor)) } else { mistake };
        mistake.map_or(Ok(()), |it| {
            Err(with_forms(it, schema, forms.iter().map(|it| it.variant(schema))))
        })
    }

    /// The best attempt. The recordings of all that are as good are added to those that tie.
    fn try_forms(
        &mut self,
        schema: &'static Schema,
        first: usize,
        place: ParseSite,
        draft: &mut Draft,
    ) -> Option<Attempt<'t>> {
        let (mut start, length) = (self.mark(), draft.recorder.bytes.len());
        (start.cursor.is_quiet, start.found.has_misfit) = (true, false);
        let (first_tie, mut best) = (self.parser.choices.tied.len(), None::<Attempt<'t>>);
        for at in first..self.parser.choices.forms.len() {
            let (form, first_effect) =
                (*self.parser.choices.forms.get(at)?, self.parser.program.attempt());
            self.go_to(&start);
            let outcome = self.whole_form(schema, form, place, draft);
            let (found, effects) =
                (self.parser.choices.found, self.parser.program.take_back(first_effect));
            let rank = match outcome {
                Ok(()) => {
                    (true, self.cursor.token_start(), Reverse(found.looseness), !found.has_misfit)
                }
                Err(mistake) => (false, mistake.span.start, Reverse(found.looseness), true),
            };
            let recording = draft.recorder.bytes.get(length..).unwrap_or_default();
            match (best.as_ref().map_or(Ordering::Greater, |best| rank.cmp(&best.rank)), &mut best)
            {
                (Ordering::Less, _) => {}
                (Ordering::Equal, Some(best)) if !found.has_misfit || !rank.0 => {
                    if rank.0 && best.effects == effects {
                        best.end.found.has_placeholder |= found.has_placeholder;
                        best.end.found.has_symbol |= found.has_symbol;
                        self.parser.choices.tie(recording);
                    }
                }
                // Of forms that a number is too large for, the last is likely to be the widest.
                _ => {
                    self.parser.choices.tied.truncate(first_tie);
                    self.parser.choices.tie(recording);
                    best = Some(Attempt { rank, form, end: self.mark(), effects });
                }
            }
            draft.recorder.bytes.truncate(length);
        }
        best
    }
}

#[cold]
fn turned_off(mut cursor: Cursor<'_>) -> Mistake {
    let (start, _) = (cursor.token_start(), cursor.word());
    let switch =
        cursor.conventions.all_directives().find(|it| it.1 == Directive::OptionalSpellings(true));
    cursor.mistake(
        start,
        format_args!("this spelling counts only after `{}`", switch.map_or("", |it| it.0)),
    )
}

#[cold]
pub(super) fn unknown_name(schema: &'static Schema, mut cursor: Cursor<'_>) -> Mistake {
    let (before, start) = (cursor, cursor.token_start());
    match (cursor.word(), schema.class) {
        _ if cursor.is_quiet => cursor.mistake(start, ""),
        ([], Class::Instructions(_)) => before.expected("an instruction"),
        ([], _) => before.expected(format_args!("a name of {}", schema.name)),
        (name, _) => cursor.mistake(start, Names::unknown(schema, name)),
    }
}

/// Adds the text of `variants` to a message, if they are several and it has no such list.
#[cold]
pub(super) fn with_forms(
    mut mistake: Mistake,
    schema: &Schema,
    variants: impl Iterator<Item = &'static Variant>,
) -> Mistake {
    let mut texts = Vec::new();
    for text in variants.map(|variant| text_of(schema, variant)) {
        texts.extend((!texts.contains(&text)).then_some(text));
    }
    if texts.len() > 1 && !mistake.message.contains(FORMS_ARE) {
        let more = if texts.len() > MOST_SHOWN { " and more" } else { "" };
        texts.truncate(MOST_SHOWN);
        let message = take(&mut mistake.message);
        mistake.message = format!("{message}{FORMS_ARE}`{}`{more}", texts.join("`, `"));
    }
    mistake
}

/// A variant's text, with each field's name or type in braces.
fn text_of(schema: &Schema, variant: &'static Variant) -> String {
    let shown = |index: u16| {
        let field = field_at(variant, index.into());
        match field.kind.innermost() {
            Kind::Derived(
                inner @ Schema { variants: [only @ Variant { template: Some(_), .. }], .. },
            ) if inner.class != Class::Enum => text_of(inner, only),
            _ if !field.name.starts_with(|first: char| first.is_ascii_digit()) => {
                format!("{{{}}}", field.name)
            }
            Kind::Derived(inner) => format!("{{{}}}", inner.name),
            Kind::Unsigned { bits } => format!("{{u{bits}}}"),
            Kind::Signed { bits } => format!("{{i{bits}}}"),
            Kind::Target(to) => format!("{{address{}}}", to.bits),
            _ => "{value}".into(),
        }
    };
    let has_name = matches!(schema.class, Class::Instructions(_)) || variant.template.is_none();
    let Some(pieces) = variant.template else {
        let fields: Vec<_> = (0..variant.fields.len() as u16).map(shown).collect();
        return format!("{} {}", variant.name, fields.join(", ")).trim_end().into();
    };
    let is_joined = variant.name.ends_with('.') || pieces.contains(&Piece::NameEnd);
    let mut text = if has_name {
        [variant.name, if is_joined { "" } else { " " }].concat()
    } else {
        String::new()
    };
    for piece in pieces {
        let _ = match *piece {
            Piece::Text(words) => text.write_str(words),
            Piece::Field(index) | Piece::Optional("", index) => text.write_str(&shown(index)),
            Piece::Optional(lead, index)
                if matches!(field_at(variant, index.into()).kind, Kind::Bool) =>
            {
                text.write_str(lead)
            }
            Piece::Optional(lead, index) => write!(text, "{lead}{}", shown(index)),
            Piece::Mark(_) => Ok(()),
            Piece::NameEnd => text.write_str(" "),
        };
    }
    text.trim_end().into()
}
