//! Macros and repeats: their definitions, and the text of a call.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::Program;
use super::directives::directive_at;
use super::labels::OF_ONE_CALL;
use super::texts::Origin;
use crate::schema::{Conventions, Directive};
use crate::text::cursor::{is_name_byte, is_word_byte};
use crate::text::{Cursor, Mistake, excerpt};

/// The parameters and local names of one macro.
const MOST_NAMES: usize = 256;

pub(super) type Macros = HashMap<Vec<u8>, Arc<Macro>, RandomState>;

pub(super) struct Macro {
    /// Each with its default.
    parameters: Vec<(Vec<u8>, Option<Vec<u8>>)>,
    locals: Vec<Vec<u8>>,
    body: Vec<u8>,
    /// The offset of the body.
    start: usize,
    /// Where the body has a name to replace, and its index among the parameters and then the locals.
    mentions: Vec<(Range<usize>, usize)>,
}

/// What is to be read before the next line.
pub(super) enum Insertion {
    Text(usize),
    Repeat { body: Macro, count: u64, call: Range<usize> },
}

/// The length of the string or the character in quotes that `text` starts with, or else 1.
fn token_length(text: &[u8], conventions: &Conventions) -> usize {
    match text {
        [b'\'', b'\\', _, b'\'', ..] if conventions.has_escapes => 4,
        [b'\'', _, b'\'', ..] => 3,
        [b'"', rest @ ..] => {
            let mut is_escaped = false;
            let end = rest.iter().position(|&byte| {
                let ends = byte == b'\n' || byte == b'"' && !is_escaped;
                is_escaped = conventions.has_escapes && !is_escaped && byte == b'\\';
                ends
            });
            end.filter(|&end| rest.get(end) == Some(&b'"')).map_or(1, |end| end + 2)
        }
        _ => 1,
    }
}

/// Moves past the text up to a comma outside of brackets, and gives it. Braces around all of it are dropped.
fn argument<'t>(cursor: &mut Cursor<'t>) -> &'t [u8] {
    let (text, start, mut end, mut depth) =
        (cursor.rest(), cursor.offset(), cursor.offset(), 0usize);
    while !cursor.is_at_line_end() {
        match cursor.rest() {
            [b',', ..] if depth == 0 => break,
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth = depth.saturating_sub(1),
            _ => {}
        }
        let length = token_length(cursor.adjacent(), cursor.conventions);
        cursor.take(length);
        end = cursor.offset();
    }
    let argument = text.get(..end - start).unwrap_or_default();
    if let [b'{', inside @ .., b'}'] = argument { inside } else { argument }
}

pub(super) fn never_ends(what: &str, end: Directive, cursor: &Cursor<'_>) -> String {
    let name = cursor.conventions.all_directives().find(|it| it.1 == end).map_or("", |it| it.0);
    format!("this {what} never ends; add `{name}`")
}

impl Macro {
    /// Reads the lines after this one, up to the `end` that matches its directive. It stays at that.
    pub(super) fn read(
        parameters: Vec<(Vec<u8>, Option<Vec<u8>>)>,
        [opener, end]: [Directive; 2],
        cursor: &mut Cursor<'_>,
    ) -> Option<Self> {
        cursor.skip_line();
        let break_length = if cursor.adjacent().starts_with(b"\r\n") { 2 } else { 1 };
        cursor.split_adjacent(break_length);
        let (text, start, mut locals, mut depth) =
            (cursor.adjacent(), cursor.offset(), Vec::new(), 0usize);
        while !cursor.is_at_line_end() || cursor.next_line() {
            while cursor.label().is_some() {}
            let line = cursor.token_start();
            match directive_at(cursor) {
                Some(it) if it == opener => depth += 1,
                Some(it) if it == end && depth > 0 => depth -= 1,
                Some(it) if it == end => {
                    let body = text.get(..line - start)?.trim_ascii_end().into();
                    let mut whole = Self { parameters, locals, body, start, mentions: Vec::new() };
                    whole.mentions = whole.find_mentions(cursor.conventions);
                    return Some(whole);
                }
                Some(Directive::Local) if depth == 0 && opener == Directive::Macro => {
                    while let name @ [_, ..] = cursor.name()
                        && locals.len() < MOST_NAMES
                    {
                        locals.push(name.into());
                        cursor.eat(",");
                    }
                }
                _ => {}
            }
            cursor.skip_line();
        }
        None
    }

    /// A body that has a backslash before a parameter means no other word as one, as in GNU's assembler.
    fn find_mentions(&self, conventions: &Conventions) -> Vec<(Range<usize>, usize)> {
        let names = || self.parameters.iter().map(|(name, _)| name).chain(&self.locals);
        let (mut mentions, mut at, mut string_end) = (Vec::new(), 0, 0);
        let mut has_backslashes = false;
        while let Some(rest @ [first, later @ ..]) = self.body.get(at..) {
            let (is_in_string, mut length) = (at < string_end, 1);
            if *first == b'\\' {
                // After a backslash a name can be part of a longer word, which then goes on with a dot.
                let word = later.split(|&byte| !is_word_byte(byte)).next().unwrap_or_default();
                let index = names().position(|it| it == word);
                let is_escape = is_in_string && conventions.has_escapes && word.len() == 1;
                has_backslashes |= index.is_some() && !is_escape;
                length += word.len().max(usize::from(is_in_string && later.starts_with(b"\\")));
                mentions.extend(index.map(|index| (at..at + length, index, true)));
            } else if is_in_string {
                // Only a backslash starts a name here.
            } else if conventions.starts_comment(rest) {
                length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            } else if is_name_byte(*first)
                || rest.starts_with(conventions.local_prefix.as_bytes())
                    && !conventions.local_prefix.is_empty()
            {
                length += later.iter().take_while(|&&byte| is_name_byte(byte)).count();
                let index = names().position(|it| Some(&it[..]) == rest.get(..length));
                mentions.extend(index.map(|index| (at..at + length, index, false)));
            } else {
                string_end = at + token_length(rest, conventions);
            }
            at += length;
        }
        let is_local = |index: usize| index >= self.parameters.len();
        let counts = |&(_, index, has_backslash): &(_, usize, bool)| {
            has_backslash == has_backslashes || is_local(index) && !has_backslash
        };
        mentions.into_iter().filter(counts).map(|(place, index, _)| (place, index)).collect()
    }
}

impl Program {
    /// Reads a definition, from its name on. A mistake in that line still skips the rest.
    pub(super) fn define_macro(
        &mut self,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        let (opening, name) = (start..cursor.offset(), cursor.word());
        let (span, mut parameters) = (cursor.offset() - name.len()..cursor.offset(), Vec::new());
        cursor.eat(",");
        while let parameter @ [_, ..] = cursor.word()
            && parameters.len() < MOST_NAMES
        {
            parameters.push((parameter.into(), cursor.eat("=").then(|| argument(cursor).into())));
            cursor.eat(",");
        }
        let heading = if name.is_empty() {
            Err(cursor.expected("the macro's name"))
        } else {
            cursor.expect_line_end()
        };
        let Some(definition) =
            Macro::read(parameters, [Directive::Macro, Directive::EndMacro], cursor)
        else {
            self.blame(Mistake::new(opening, never_ends("macro", Directive::EndMacro, cursor)));
            return Ok(());
        };
        let is_new = self.macros.insert(name.into(), Arc::new(definition)).is_none();
        let twice =
            || Mistake::new(span, format_args!("the macro `{}` is already defined", excerpt(name)));
        heading.err().or((!is_new).then(twice)).into_iter().for_each(|mistake| self.blame(mistake));
        Ok(())
    }

    /// Reads the arguments of a call that starts at `start`.
    pub(super) fn call(
        &mut self,
        called: &Macro,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        let (mut arguments, mut end) =
            (Vec::with_capacity(called.parameters.len()), cursor.offset());
        while !cursor.is_at_line_end() && arguments.len() < called.parameters.len() {
            let first = cursor.token_start();
            let given = argument(cursor);
            end = first + given.len();
            arguments.push(given);
            cursor.eat(",");
        }
        if !cursor.is_at_line_end() {
            return Err(cursor.expected(format_args!("no more than {} arguments", arguments.len())));
        }
        arguments.resize(called.parameters.len(), b"");
        for (argument, (name, default)) in
            arguments.iter_mut().zip(&called.parameters).filter(|it| it.0.is_empty())
        {
            let missing = || {
                Mistake::new(
                    start..end,
                    format_args!("the argument `{}` is missing", excerpt(name)),
                )
            };
            *argument = default.as_deref().ok_or_else(missing)?;
        }
        self.expand(called, &arguments, start..end)
            .map(|text| self.insertion = Some(Insertion::Text(text)))
    }

    /// Adds the text of a call, and gives its index.
    pub(super) fn expand(
        &mut self,
        called: &Macro,
        arguments: &[&[u8]],
        call: Range<usize>,
    ) -> Result<usize, Mistake> {
        let suffix = if called.locals.is_empty() {
            Default::default()
        } else {
            format!("{OF_ONE_CALL}{}", self.texts.inserted.len())
        };
        let replacement = |index: usize| match arguments.get(index) {
            Some(&argument) => Cow::Borrowed(argument),
            None => [
                called.locals.get(index - arguments.len()).map_or(&[][..], |it| it),
                suffix.as_bytes(),
            ]
            .concat()
            .into(),
        };
        let (mut text, mut copied) = (Vec::with_capacity(called.body.len() + 32), 0);
        for (mention, index) in &called.mentions {
            text.extend_from_slice(called.body.get(copied..mention.start).unwrap_or_default());
            text.extend_from_slice(&replacement(*index));
            self.texts.check_room(text.len(), &call)?;
            copied = mention.end;
        }
        text.extend_from_slice(called.body.get(copied..).unwrap_or_default());
        self.texts.insert(&text, Origin::Body(called.start), call)
    }
}
