//! From parsed code to units: a layout for each source, in the context that its place gives it.

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;

use super::Assembled;
use super::holes::{find_holes, open};
use super::labels::is_global;
use super::placing::{Placed, UNMET};
use super::source::{Content, Placing, Sort, Source, indices};
use super::texts::cursor_at;
use super::values::{Evaluation, Node, NodeId};
use crate::builder::bodies::{MakeBody, Moves, make_instruction};
use crate::builder::items::{Items, Output};
use crate::builder::layout::Layout;
use crate::builder::pass::Pass;
use crate::error::Error;
use crate::operand::Place;
use crate::schema::Schema;
use crate::set::{Body, BodyContext, BodySet, Instruction, InstructionSet};
use crate::stream::Stored;
use crate::text::diagnostics::MOST_MISTAKES;
use crate::text::forms::with_forms;
use crate::text::{Diagnostics, Dialect, Mistake, Parser};

/// Lays out the sources of one text.
pub(super) struct Sources<'l> {
    pub(super) parser: &'l mut Parser,
    pub(super) text: &'l [u8],
    dialect: &'l mut dyn Dialect,
    /// The sources outside braces, whose labels and lines are told, with their names.
    outermost: Vec<(&'static str, usize)>,
    pub(super) assembled: Assembled,
    mistakes: Vec<Mistake>,
    /// The sets that are known to be rigid, or not to be.
    rigid: Vec<(&'static Schema, bool)>,
}

impl<'l> Sources<'l> {
    pub(super) fn new(
        parser: &'l mut Parser,
        text: &'l [u8],
        dialect: &'l mut dyn Dialect,
        outermost: Vec<(&'static str, usize)>,
    ) -> Self {
        let (assembled, mistakes, rigid) = (Assembled::empty(), Vec::new(), Vec::new());
        Self { parser, text, dialect, outermost, assembled, mistakes, rigid }
    }

    /// Reports a mistake of the whole, unless one in a part may have caused it.
    pub(super) fn blame(&mut self, mistake: Mistake) {
        if self.mistakes.is_empty() {
            self.mistakes.push(mistake);
        }
    }

    pub(super) fn finish(mut self, bytes: Vec<u8>) -> Result<Assembled, Diagnostics> {
        let program = &mut self.parser.program;
        let constants = program.constants.values.iter().filter(|(name, _)| is_global(name));
        self.assembled
            .constants
            .extend(constants.map(|(name, &value)| (String::from_utf8_lossy(name).into(), value)));
        let diagnostics = program.texts.report(self.text, self.mistakes);
        diagnostics.into_result(Assembled {
            bytes,
            files: take(&mut program.texts.files),
            ..self.assembled
        })
    }

    fn is_rigid<I: InstructionSet>(&mut self) -> bool {
        let known = self.rigid.iter().find(|(set, _)| core::ptr::eq(*set, I::SET)).map(|it| it.1);
        known.unwrap_or_else(|| {
            self.rigid.push((I::SET, super::is_rigid::<I>()));
            self.is_rigid::<I>()
        })
    }

    /// The code of a source, unless it has a mistake.
    pub(super) fn code<I: InstructionSet>(
        &mut self,
        index: usize,
        context: &dyn Fn() -> I::Start,
    ) -> Option<Pass> {
        let (has_distances, is_rigid) =
            (self.parser.program.conventions().has_distances, self.is_rigid::<I>());
        let mut source = take(self.parser.program.sources.get_mut(index)?);
        let made =
            if source.has_bodies { self.make_bodies::<I>(&mut source, context()) } else { Ok(()) };
        let mut pass = match made {
            Ok(()) => Layout::<I, _> {
                items: &mut Placed { source: &mut source, has_distances, is_rigid },
                context,
            }
            .run(),
            Err(failure) => Pass { failures: Vec::from([failure]), ..Pass::default() },
        };
        *self.parser.program.sources.get_mut(index)? = source;
        if pass.failures.is_empty() {
            return self.tell(index, &pass.places).and(Some(pass));
        }
        for (item, error) in
            pass.failures.drain(..).take(MOST_MISTAKES.saturating_sub(self.mistakes.len()))
        {
            let mistake = self.locate(I::SET, index, item, error);
            self.mistakes.extend(mistake);
        }
        None
    }

    /// Records each instruction that has bodies again, with their code in them.
    fn make_bodies<I: InstructionSet>(
        &mut self,
        source: &mut Source,
        context: I::Start,
    ) -> Result<(), (usize, Error)> {
        let mut out = Output::<I>::new(0, context);
        out.can_run = false;
        for index in 0..source.items.len() {
            let with_body = match source.items.get(index).map(|item| &item.content) {
                Some(Content::Instruction(choice)) if choice.has_body => {
                    Some(choice.readings.start as usize)
                }
                Some(Content::Instruction(_) | Content::Data { sort: Sort::Units, .. })
                    if size_of::<I::Start>() > 0 =>
                {
                    None
                }
                _ => continue,
            };
            if let Some(reading) = with_body {
                self.make_bodies_of::<I>(source, reading, &out.context)
                    .map_err(|error| (index, error))?;
            }
            // Only the context matters here, and the next body needs it.
            let mut items = Placed { source, has_distances: false, is_rigid: false };
            Items::<I>::guess_labels(&mut items, index, 0);
            items.update(index, &mut out);
        }
        Ok(())
    }

    fn make_bodies_of<I: InstructionSet>(
        &mut self,
        source: &mut Source,
        reading: usize,
        context: &I::Start,
    ) -> Result<(), Error> {
        let Some(reading) = source.readings.get_mut(reading) else { return Ok(()) };
        let holes = source.holes.get_mut(indices(&reading.holes)).unwrap_or_default();
        let recording = source.bytes.get_mut(reading.bytes.clone()).unwrap_or_default();
        if !core::ptr::eq(open(I::SET, recording).0, I::SET) {
            return Err(Error::invalid("a spelling cannot have a body"));
        }
        holes.iter_mut().filter(|hole| !hole.is_target()).for_each(|hole| hole.fill(recording, 0));
        let (made, mut moved) = (make_instruction::<I>(recording, context, self)?, Vec::new());
        find_holes(I::SET, &made, &mut moved);
        holes.iter_mut().zip(moved).for_each(|(hole, moved)| hole.offset = moved.offset);
        reading.bytes = source.bytes.len()..source.bytes.len() + made.len();
        source.bytes.extend(made);
        Ok(())
    }

    /// Checks the constants that waited for labels. For a source outside braces, it keeps them and its
    /// labels and lines.
    fn tell(&mut self, index: usize, places: &[Place]) -> Option<()> {
        let (program, before) = (&self.parser.program, self.mistakes.len());
        let source = program.sources.get(index)?;
        for (node, span) in &source.definitions {
            let error = value_of(source, *node, places)
                .err()
                .filter(|_| self.mistakes.len() < MOST_MISTAKES);
            self.mistakes.extend(error.map(|error| Mistake::new(span.clone(), error)));
        }
        let Some(&(name, _)) = self.outermost.iter().find(|(_, source)| *source == index) else {
            return (self.mistakes.len() == before).then_some(());
        };
        let mut labels = Vec::with_capacity(source.labels.len());
        for (label, &node) in source.labels.iter().filter(|(label, _)| is_global(label)) {
            let label = String::from_utf8_lossy(label).into();
            match source.nodes.get(node as usize) {
                Some(&Node::At(item)) => labels.push((label, places.get(item)?.start())),
                _ => self
                    .assembled
                    .constants
                    .extend(value_of(source, node, places).map(|value| (label, value))),
            }
        }
        // The map would sort them too, by much slower comparisons.
        labels.sort_by_cached_key(|(name, _): &(String, _)| {
            u128::from_be_bytes(core::array::from_fn(|at| *name.as_bytes().get(at).unwrap_or(&0)))
        });
        self.assembled.labels.append(&mut labels.into_iter().collect());
        let lines = places
            .iter()
            .zip(&source.items)
            .map(|(place, item)| (place.end(), program.texts.in_main(item.offset)));
        self.assembled.lines.extend((!name.is_empty()).then(|| (name, lines.collect())));
        (self.mistakes.len() == before).then_some(())
    }

    /// Reads a line again, to find the operand that an error is about.
    fn locate(
        &mut self,
        set: &'static Schema,
        index: usize,
        item: usize,
        error: Error,
    ) -> Option<Mistake> {
        let program = &mut self.parser.program;
        let source = program.sources.get(index)?;
        let Some(item) = source.items.get(item) else {
            return Some(Mistake::new(self.text.len()..self.text.len(), error));
        };
        let inserted = program.texts.around(item.offset);
        let (text, first) =
            inserted.as_ref().map_or((self.text, 0), |(text, start)| (text, *start));
        let mut cursor = cursor_at(program.conventions(), text, first, item.offset);
        let first_word = item.offset..item.offset + { cursor }.word().len();
        let readings = match &item.content {
            Content::Instruction(choice) => {
                source.readings.get(indices(&choice.readings)).unwrap_or_default()
            }
            Content::Placing { placing: Placing::Assert { message }, .. }
                if error.kind() == UNMET.kind() && !message.is_empty() =>
            {
                return Some(Mistake::new(first_word, message));
            }
            _ => return Some(Mistake::new(first_word, error.without_position())),
        };
        let variants: Vec<_> = readings
            .iter()
            .filter_map(|it| open(set, source.bytes.get(it.bytes.clone())?).1)
            .collect();
        (program.scope, program.source, program.is_in_code) =
            (Some(source.scope), Some(index), true);
        self.parser.choices.takes_optional = true;
        let mistake = match self.parser.marked(set, &mut cursor, self.dialect) {
            Ok(_) => self.parser.locate(error),
            // A name that is known by now can be what does not fit.
            Err(mistake) => Mistake::new(mistake.span, error.without_position()),
        };
        Some(with_forms(mistake, set, variants.into_iter()))
    }
}

fn value_of(source: &Source, node: NodeId, places: &[Place]) -> Result<i128, Error> {
    Evaluation::new(&source.nodes, |item| places.get(item).map(|place| place.start())).value(node)
}

impl Placed<'_> {
    /// Changes the context as the item at `index` does, even if that does not encode yet.
    fn update<I: InstructionSet>(&mut self, index: usize, out: &mut Output<I>) {
        let recording = match self.source.items.get(index).map(|item| &item.content) {
            Some(Content::Instruction(choice)) if choice.readings.len() == 1 => {
                self.recording(choice.readings.start as usize)
            }
            _ => &[],
        };
        if I::__rebuild_op(&mut Stored::new(recording))
            .map(|op| op.update(&mut out.context))
            .is_none()
        {
            let _ = self.append(index, 0, out);
        }
    }
}

impl MakeBody for Sources<'_> {
    fn make<I: BodySet<C>, C: BodyContext>(
        &mut self,
        old: Body<'_, I, C>,
        context: &C,
    ) -> Result<(Vec<u8>, Moves), Error> {
        let index = old.offset() as usize;
        // A body with a mistake stays empty, so that those of the others are found too.
        let Some(pass) = self.code::<I::Set>(index, &|| context.clone().into()) else {
            return Ok((Vec::new(), Moves::Failed));
        };
        let Some(source) = self.parser.program.sources.get_mut(index) else {
            return Ok((pass.bytes, Moves::Failed));
        };
        let position = |node| value_of(source, node, &pass.places).ok()?.try_into().ok();
        let positions = (0..source.nodes.len() as NodeId).map(position).collect();
        (source.bytes, source.readings) = Default::default();
        Ok((pass.bytes, Moves::Labels(positions)))
    }
}
