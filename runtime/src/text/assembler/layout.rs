//! From parsed code to units: a builder for each source, in the context that its place gives it.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;

use super::{Assembled, report};
use crate::builder::bodies::{MakeBody, Moves};
use crate::builder::{Binding, Builder, Built};
use crate::error::Error;
use crate::reflect::Reborrow;
use crate::schema::Kind;
use crate::set::{Body, BodyContext, BodySet, InstructionSet};
use crate::stream::Stored;
use crate::text::diagnostics::MOST_MISTAKES;
use crate::text::{Cursor, Diagnostics, Dialect, Mistake, Parser};

pub(super) const NOT_HELD: &str =
    "an operand's type cannot hold its value: a string is not UTF-8, say";

pub(super) struct Layout<'l> {
    parser: &'l mut Parser,
    text: &'l [u8],
    dialect: &'l mut dyn Dialect,
    /// The sources outside braces, whose labels and lines are told, with their names.
    outermost: Vec<(&'static str, usize)>,
    assembled: Assembled,
    mistakes: Vec<Mistake>,
}

impl<'l> Layout<'l> {
    pub(super) fn new(
        parser: &'l mut Parser,
        text: &'l [u8],
        dialect: &'l mut dyn Dialect,
        outermost: Vec<(&'static str, usize)>,
    ) -> Self {
        let assembled =
            Assembled { bytes: Vec::new(), labels: BTreeMap::new(), lines: BTreeMap::new() };
        Self { parser, text, dialect, outermost, assembled, mistakes: Vec::new() }
    }

    /// Reports a mistake of the whole, unless one in a part may have caused it.
    pub(super) fn blame(&mut self, mistake: Mistake) {
        if self.mistakes.is_empty() {
            self.mistakes.push(mistake);
        }
    }

    pub(super) fn finish(self, bytes: Vec<u8>) -> Result<Assembled, Diagnostics> {
        report(self.text, self.mistakes).into_result(Assembled { bytes, ..self.assembled })
    }

    /// The code of a source, unless it has a mistake.
    pub(super) fn code<I: InstructionSet>(
        &mut self,
        index: usize,
        context: &dyn Fn() -> I::Start,
    ) -> Option<Built> {
        let source = self.parser.program.sources.get_mut(index)?;
        let (recordings, mut start) = (take(&mut source.recordings), 0);
        let mut builder = Builder::<I>::with_labels(index as u32, source.bindings.clone());
        let mut failures = Vec::new();
        for (number, item) in source.items.iter().enumerate() {
            let stored = &mut Stored::new(recordings.get(start..item.end)?);
            let recorded = match item.is_raw {
                true => Vec::<u64>::__rebuild(stored).map(|units| builder.record_units(&units)),
                false => I::__rebuild_op(stored).map(|op| _ = builder.record(&op)),
            };
            failures.extend(recorded.is_none().then_some((number, Error::invalid(NOT_HELD))));
            start = item.end;
        }
        drop(recordings);
        if failures.is_empty() {
            match builder.lay_out_with(context, self) {
                Ok(built) => return self.tell(index, &built).and(Some(built)),
                Err(all) => failures.extend([all.first].into_iter().chain(all.others)),
            }
        }
        for (item, error) in
            failures.into_iter().take(MOST_MISTAKES.saturating_sub(self.mistakes.len()))
        {
            let mistake = self.locate(I::KIND, index, item, error);
            self.mistakes.extend(mistake);
        }
        None
    }

    /// Keeps the labels and lines of a source outside braces.
    fn tell(&mut self, index: usize, built: &Built) -> Option<()> {
        let Some(&(name, _)) = self.outermost.iter().find(|(_, source)| *source == index) else {
            return Some(());
        };
        let source = self.parser.program.sources.get(index)?;
        for (label, &binding) in &source.labels {
            if let Some(Binding::Once(item)) = source.bindings.get(binding) {
                self.assembled.labels.insert(
                    String::from_utf8_lossy(label).into(),
                    built.places.get(*item)?.start(),
                );
            }
        }
        let lines =
            built.places.iter().zip(&source.items).map(|(place, item)| (place.end(), item.offset));
        self.assembled.lines.extend((!name.is_empty()).then(|| (name, lines.collect())));
        Some(())
    }

    /// Reads a line again, to find the operand that an error is about.
    fn locate(&mut self, set: Kind, index: usize, item: usize, error: Error) -> Option<Mistake> {
        let program = &mut self.parser.program;
        let source = program.sources.get(index)?;
        let start = source.items.get(item).map_or(self.text.len(), |item| item.offset);
        (program.scope, program.source, program.is_in_code) =
            (Some(source.scope), Some(index), true);
        Some(match self.parser.read(set, &mut Cursor::at(self.text, start), self.dialect) {
            Ok(()) => self.parser.locate(error),
            Err(_) => Mistake::new(start..start, error.without_position()),
        })
    }
}

impl MakeBody for Layout<'_> {
    fn make<I: BodySet<C>, C: BodyContext>(
        &mut self,
        old: Body<'_, I, C>,
        context: &C,
    ) -> Result<(Vec<u8>, Moves), Error> {
        // A body with a mistake stays empty, so that those of the others are found too.
        Ok(match self.code::<I::Set>(old.offset() as usize, &|| context.clone().into()) {
            Some(mut built) => (take(&mut built.bytes), Moves::Labels(built)),
            None => (Vec::new(), Moves::Failed),
        })
    }
}
