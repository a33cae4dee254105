//! The lines of a file's listing: `.name` and a value for a field, and `name:` and code for a body.

use alloc::vec::Vec;
use core::mem::take;

use super::Effect;
use super::directives::{directive_at, unknown_directive};
use super::placing::NOT_HELD;
use super::source::Source;
use crate::__private::file_version;
use crate::reflect::Recorder;
use crate::reflect::spelling::is_listed_by_element;
use crate::schema::{Field, Kind, Link, Schema, TableKind, variant_at};
use crate::set::File;
use crate::stream::Stored;
use crate::text::{Cursor, Dialect, Mistake, Parser};

/// A file as its text gives it. Each body in its recording is empty, and has its source for an offset.
pub(super) struct FileText {
    pub(super) recording: Vec<u8>,
    /// The source of each body that is a field of the file itself.
    pub(super) bodies: Vec<(&'static str, usize)>,
    parts: Vec<Part>,
}

struct Part {
    field: &'static Field,
    recording: Vec<u8>,
    /// Where its lines start in the text.
    offsets: Vec<usize>,
}

impl FileText {
    /// Where the text has the line that a `path` starts in.
    pub(super) fn offset_of(&self, path: &str) -> usize {
        let line = |part: &Part| {
            let rest = path
                .strip_prefix(part.field.name)
                .filter(|it| it.is_empty() || it.starts_with(['.', '[']))?;
            let index = rest.strip_prefix('[').and_then(|it| it.split(']').next()?.parse().ok());
            part.offsets.get(index.unwrap_or(0)).or(part.offsets.last()).copied()
        };
        self.parts.iter().find_map(line).unwrap_or(0)
    }

    /// Finds the string that is not UTF-8 and must be. A schema does not say which must, but
    /// rebuilding the file stops right after it.
    pub(super) fn refused_string<F: File>(&self, text: &[u8]) -> Option<Mistake> {
        let mut stored = Stored::new(&self.recording);
        if F::__rebuild_file(&mut stored).is_some() {
            return None;
        }
        let read = self.recording.strip_suffix(stored.0.peek_bytes())?;
        let mut cursor = Cursor::new(text);
        while !cursor.is_at_line_end() || cursor.next_line() {
            let start = cursor.token_start();
            if !cursor.rest().starts_with(b"\"") {
                cursor.take(1);
            } else if let Ok(string) = cursor.string()
                && str::from_utf8(&string).is_err()
                && read.ends_with(&Recorder::of(&string.as_slice()))
            {
                return Some(Mistake::new(start..cursor.offset(), NOT_HELD));
            }
        }
        None
    }
}

/// A text that starts with an unknown version is not read, since it can have another syntax.
fn unknown_version(fields: &[Field], mut cursor: Cursor<'_>) -> Option<Mistake> {
    let name = cursor.word().strip_prefix(b".")?;
    let field = fields.iter().find(|field| field.name.as_bytes() == name)?;
    let &Link::FileVersion { first, last } = field.link? else { return None };
    let start = cursor.token_start();
    let version = u64::try_from(cursor.integer().ok()?).ok()?;
    let error = file_version(&version, first, last).err()?;
    Some(Mistake::new(start..cursor.offset(), error))
}

/// A body of the file, as the lines that are no directives go into it.
#[derive(Clone, Copy)]
struct Section {
    name: &'static str,
    set: &'static Schema,
    source: usize,
    scope: Option<usize>,
}

impl Parser {
    pub(super) fn file(
        &mut self,
        kind: Kind,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> FileText {
        let mut file = FileText { recording: Vec::new(), bodies: Vec::new(), parts: Vec::new() };
        let Kind::Derived(schema) = kind else { return file };
        let (root, fields) = (self.program.open(Some(schema), 0), variant_at(schema, 0).fields);
        file.parts.extend(fields.iter().map(|field| Part {
            field,
            recording: Vec::new(),
            offsets: Vec::new(),
        }));
        let sections: Vec<_> = fields
            .iter()
            .enumerate()
            .filter_map(|(index, field)| self.section(field, index))
            .collect();
        file.bodies.extend(sections.iter().map(|section| (section.name, section.source)));

        if let Some(mistake) = unknown_version(fields, *cursor) {
            self.program.apply(Effect::Mistake(mistake));
            return file;
        }
        let (mut current, mut turns) = (sections.first().copied(), Vec::new());
        self.lines(cursor, &mut |parser, cursor| {
            (parser.program.scope, parser.program.source, parser.program.is_in_code) =
                (Some(root), None, false);
            while let Some(section) = &mut current
                && let Some(label) = cursor.label()
            {
                if let Some(&next) = sections.iter().find(|it| parser.opens(it, label)) {
                    turns.push([section.source, next.source]);
                    *section = next;
                }
                let end = cursor.offset() - 1;
                parser.program.bind(section.source, label, end - label.len()..end)?;
            }
            if !cursor.is_at_line_end() {
                parser.file_line(&mut file.parts, current, cursor, dialect)?;
            }
            Ok(false)
        });
        for turn in turns {
            if let Ok([before, next]) = self.program.sources.get_disjoint_mut(turn) {
                next.adopt_last_labels(before);
            }
        }
        if !self.program.mistakes.is_empty() {
            for section in &sections {
                self.program
                    .sources
                    .get_mut(section.source)
                    .into_iter()
                    .for_each(Source::drop_early_mentions);
            }
        }
        self.program.scope = Some(root);
        let end = cursor.offset();
        let joined = self.join(&file, end).and_then(|recording| self.program.complete(recording));
        match joined {
            Ok(recording) => file.recording = recording,
            Err(mistake) if self.program.mistakes.is_empty() => {
                self.program.apply(Effect::Mistake(mistake))
            }
            Err(_) => {}
        }
        file
    }

    /// `index` tells its scope from that of another body.
    fn section(&mut self, field: &'static Field, index: usize) -> Option<Section> {
        let Kind::Body(body) = field.kind else { return None };
        let source = self.program.source_beside(field)?;
        self.start_code(source, usize::MAX - index);
        let scope = self.program.scope;
        self.program.leave();
        Some(Section { name: field.name, set: (body.set)(), source, scope })
    }

    /// Whether `label` starts the section. Once that has begun with no label, its name is free.
    fn opens(&self, section: &Section, label: &[u8]) -> bool {
        label == section.name.as_bytes()
            && (self.program.sources.get(section.source))
                .is_some_and(|source| source.items.is_empty() || source.defines(label))
    }

    fn file_line(
        &mut self,
        parts: &mut [Part],
        section: Option<Section>,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<(), Mistake> {
        let (start, mut ahead) = (cursor.token_start(), *cursor);
        let word = ahead.word();
        let is_directive = |part: &&mut Part| !matches!(part.field.kind, Kind::Body(_));
        let name = word.strip_prefix(b".");
        if let Some(part) =
            parts.iter_mut().filter(is_directive).find(|it| name == Some(it.field.name.as_bytes()))
        {
            *cursor = ahead;
            return self.field_line(part, start, cursor, dialect);
        }
        let is_code = |it: &Section| {
            name.is_none()
                || self.names.find(it.set, word).is_some()
                || directive_at(&mut { *cursor }).is_some()
        };
        if let Some(section) = section.filter(is_code) {
            (self.program.scope, self.program.source, self.program.is_in_code) =
                (section.scope, Some(section.source), true);
            return self.statement(section.set, cursor, dialect);
        }
        if self.dialect_line(cursor, dialect)? || self.other_line(None, cursor)? {
            return Ok(());
        }
        let known = parts.iter_mut().filter(is_directive).map(|part| part.field.name);
        Err(match name {
            Some(_) => unknown_directive(*cursor, known),
            None => cursor.expected(format_args!(
                "a directive, such as `.{}`",
                { known }.next().unwrap_or("")
            )),
        })
    }

    fn field_line(
        &mut self,
        part: &mut Part,
        start: usize,
        cursor: &mut Cursor<'_>,
        dialect: &mut dyn Dialect,
    ) -> Result<(), Mistake> {
        let (field, is_element) = (part.field, is_listed_by_element(part.field));
        if !is_element && !part.offsets.is_empty() {
            return Err(Mistake::new(
                start..cursor.offset(),
                format_args!("`.{}` is given twice", field.name),
            ));
        }
        part.offsets.push(start);
        let kind = match field.kind {
            Kind::Optional(&inner) => inner,
            Kind::List(&element) if is_element => element,
            whole => whole,
        };
        let kind =
            if let (Kind::Recursive(inner), true) = (kind, is_element) { inner() } else { kind };
        self.program.aim_within(field);
        let table = TableKind::of(field).filter(|_| is_element);
        let full = table.map_or(Ok(None), |table| dialect.parse_entry(table.field, cursor))?;
        match full {
            Some(text) => {
                let read = self.read_field(kind, field, &mut Cursor::new(text.as_bytes()), dialect);
                read.map_err(|mistake| Mistake::new(start..cursor.offset(), mistake.message))?;
            }
            None => self.read_field(kind, field, cursor, dialect)?,
        }
        let recording = take(&mut self.draft.recorder.bytes);
        match self.program.list_of(field).filter(|_| is_element) {
            Some(list) => self.program.apply(Effect::Entry(list, recording)),
            None => part.recording.extend(recording),
        }
        Ok(())
    }

    /// The recording of the file, with empty tables.
    fn join(&self, file: &FileText, end: usize) -> Result<Vec<u8>, Mistake> {
        let mut out = Recorder::default();
        let Ok(()) = out.number(0);
        for (index, Part { field, recording, offsets }) in file.parts.iter().enumerate() {
            let count = if self.program.list_of(field).is_some() && is_listed_by_element(field) {
                0
            } else {
                offsets.len()
            };
            match (field.kind, file.bodies.iter().find(|(name, _)| *name == field.name)) {
                (_, Some(&(_, source))) => out.empty_body(source as u64),
                (Kind::List(_), _) if !is_listed_by_element(field) && count > 0 => {}
                (Kind::Optional(_) | Kind::List(_), _) => _ = out.number(count as u64),
                _ if count == 0 => {
                    let later = file.parts.iter().skip(index).filter_map(|it| it.offsets.first());
                    let place = later.min().copied().unwrap_or(end);
                    return Err(Mistake::new(
                        place..place,
                        format_args!("`.{}` is missing", field.name),
                    ));
                }
                _ => {}
            }
            out.bytes.extend(recording);
        }
        Ok(out.bytes)
    }
}
