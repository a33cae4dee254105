//! Instructions from tokens. The schema says which operands each one takes.
//!
//! Words are written at once, since a text can hold what no typed instruction can: `!N` is any word.

mod operands;
mod raw;

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::fmt::Display;

use opcodec::schema::{Schema, Variant};
use opcodec::text::{Diagnostics, Mistake, Names, excerpt};
use opcodec::{Instruction, Reader, Value};

use super::ids::Ids;
use super::number::Number;
use super::tokens::Tokens;
use super::{NON_SEMANTIC, code_of, declares_type, result_word};
use crate::definitions::set_named;
use crate::generated::spellings::FIRST_VERSIONS;
use crate::header::HEADER_WORDS;
use crate::id_table::IdTable;
use crate::{Definitions, Header, Id, Op, OpCode, Version, ext::ExtInst};

const MOST_WORDS: usize = u16::MAX as usize;

pub(super) struct Parser<'t> {
    tokens: Tokens<'t>,
    ids: Ids<'t>,
    names: &'t mut Names,
    version: Version,
    words: Vec<[u8; 4]>,
    /// Where the current instruction starts in `words`.
    start: usize,
    definitions: Definitions,
    /// Marks the ids of types and imports, whose meaning must not change.
    declared: IdTable,
}

/// Why the grammar's operands were not read to their end.
enum Halt {
    /// The next token is `!N`, after which the grammar does not apply.
    RawWord,
    /// The instruction ends before an operand that it needs.
    Missing,
    Mistake(Box<Mistake>),
}

type Step<T = ()> = Result<T, Halt>;

impl<'t> Parser<'t> {
    pub(super) fn new(
        tokens: Tokens<'t>,
        ids: Ids<'t>,
        names: &'t mut Names,
        version: Version,
        expected_bytes: usize,
    ) -> Self {
        let mut words = Vec::with_capacity(HEADER_WORDS + expected_bytes / 4);
        words.resize(HEADER_WORDS, [0; 4]);
        let (definitions, declared) = Default::default();
        Self { tokens, ids, names, version, words, start: 0, definitions, declared }
    }

    /// The module that `text` gives. After a mistake, parsing resumes at the next instruction.
    pub(super) fn module(mut self, text: &[u8], diagnostics: &mut Diagnostics) -> Vec<u8> {
        while !self.tokens.current.is_empty() && !diagnostics.is_full() {
            self.start = self.words.len();
            let mistake = match self.instruction() {
                Ok(()) => continue,
                Err(Halt::Mistake(mistake)) => *mistake,
                Err(Halt::RawWord | Halt::Missing) => {
                    self.after_last("the instruction ends too early")
                }
            };
            diagnostics.add(text, mistake);
            while self.tokens.is_at_operand() {
                self.tokens.take();
            }
        }
        let header = Header { bound: self.ids.bound(), ..Header::new(self.version) };
        self.words[..HEADER_WORDS].copy_from_slice(&header.words().map(u32::to_le_bytes));
        self.words.into_flattened()
    }

    fn instruction(&mut self) -> Step {
        let result =
            self.tokens.is_at_result().then(|| [self.tokens.take(), self.tokens.take()][0]);
        if self.tokens.current.is_empty() || (result.is_some() && self.tokens.is_at_result()) {
            return Err(Halt::Missing);
        }
        let name = self.tokens.take();
        if name.starts_with(b"!") || name == b"OpUnknown" {
            return self.raw_instruction(name, result);
        }
        let variant = self.opcode(name)?;
        let (opcode, result_word) = (code_of(variant), result_word(variant));
        match (result, result_word) {
            (Some(result), None) => {
                return Err(self.refuse(result, format_args!("{} has no result", variant.name)));
            }
            (None, Some(_)) => {
                let message =
                    format_args!("{} has a result; write `%name =` before it", variant.name);
                return Err(self.refuse(name, message));
            }
            _ => {}
        }
        self.push(0);
        self.operands(variant, result.zip(result_word))?;
        let count = self.words.len() - self.start;
        if count > MOST_WORDS {
            let message =
                format!("the instruction takes {count} words, and the limit is {MOST_WORDS}");
            return Err(self.refuse(name, message));
        }
        self.words[self.start] = ((count as u32) << 16 | opcode).to_le_bytes();
        match (result, result_word) {
            (Some(result), Some(1)) => self.declare(variant, result)?,
            (Some(_), _) => self.definitions.define(Id(self.word(1)), Id(self.word(2))),
            _ => {}
        }
        if self.tokens.is_at_operand() && !self.tokens.current.starts_with(b"!") {
            return Err(self.surplus(variant));
        }
        Ok(())
    }

    #[inline]
    fn opcode(&mut self, name: &'t [u8]) -> Step<&'static Variant> {
        if name.starts_with(b"%") {
            return Err(self.refuse(name, "expected `=` after a result, with a space on each side"));
        }
        let variant = self.variant(Op::SCHEMA, name)?;
        let is_too_new =
            |&&(code, first): &&(u32, Version)| code == code_of(variant) && first > self.version;
        let Some((_, first)) = FIRST_VERSIONS.iter().find(is_too_new) else { return Ok(variant) };
        let Self { version, .. } = self;
        let message =
            format!("{} needs SPIR-V {first}, and this module is {version}", variant.name);
        Err(self.refuse(name, message))
    }

    #[inline]
    fn operands(&mut self, variant: &'static Variant, result: Option<(&'t [u8], usize)>) -> Step {
        for (word, field) in (1..).zip(variant.fields) {
            let outcome = match result {
                Some((token, at)) if at == word => self.id(token),
                _ => self.operand(field.kind),
            };
            match outcome {
                Ok(()) => {}
                Err(Halt::RawWord) => {
                    let pending = result.filter(|&(_, at)| at > word);
                    return self.raw_rest(pending.map(|(token, _)| token));
                }
                Err(Halt::Missing) => {
                    let message =
                        format!("{} needs more for its operand `{}`", variant.name, field.name);
                    return Err(Halt::Mistake(self.after_last(message).into()));
                }
                mistake => return mistake,
            }
        }
        Ok(())
    }

    /// Records what an instruction with no result type means for later literals and names.
    fn declare(&mut self, variant: &'static Variant, result: &[u8]) -> Step {
        let is_import = u64::from(code_of(variant)) == OpCode::ExtInstImport.number();
        if !is_import && !declares_type(variant) {
            return Ok(());
        }
        let id = Id(self.word(1));
        if self.declared.get(id) != 0 {
            return Err(
                self.refuse(result, format_args!("`{}` is declared twice", excerpt(result)))
            );
        }
        self.declared.set(id, 1);
        let mut reader = Reader::new(self.words[self.start..].as_flattened());
        let message = match Op::decode_from(&mut reader, &mut self.definitions) {
            Ok(Op::ExtInstImport { name, .. })
                if set_named(name).is_none() && !name.as_bytes().starts_with(NON_SEMANTIC) =>
            {
                Names::unknown(ExtInst::SCHEMA, name.as_bytes()).replacen("instruction", "set", 1)
            }
            Ok(Op::TypeFloat { width, floating_point_encoding: Some(encoding), .. })
                if !encoding.has_unknown()
                    && Number::of(self.definitions.number_type(id)).is_none() =>
            {
                format!("{} is no encoding of {width} bits", encoding.display())
            }
            // Raw words can make an instruction that does not decode, and so declares nothing.
            _ => return Ok(()),
        };
        Err(self.refuse(self.tokens.last, message))
    }

    #[cold]
    fn surplus(&self, variant: &'static Variant) -> Halt {
        let token = self.tokens.current;
        if self.tokens.is_at_line_start() {
            let message = match token {
                [b'%', ..] => "expected `=` after a result, with a space on each side".into(),
                _ => Names::unknown(Op::SCHEMA, token),
            };
            return self.refuse(token, message);
        }
        self.refuse(token, format_args!("{} has no more operands", variant.name))
    }

    #[inline]
    fn variant(&mut self, schema: &'static Schema, name: &[u8]) -> Step<&'static Variant> {
        match self.names.find(schema, name).map(|index| &schema.variants[index]) {
            Some(variant) if !variant.unknown => Ok(variant),
            Some(_) => Err(self.refuse(name, "write a value that has no name as `!N`")),
            None => Err(self.refuse(name, Names::unknown(schema, name))),
        }
    }

    #[inline]
    fn push(&mut self, word: u32) {
        self.words.push(word.to_le_bytes());
    }

    /// A word of the current instruction.
    #[inline]
    fn word(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.words[self.start + index])
    }

    /// A mistake at the end of the last token.
    #[cold]
    fn after_last(&self, message: impl Display) -> Mistake {
        let end = self.tokens.span(self.tokens.last).end;
        Mistake::new(end..end, message)
    }

    #[cold]
    fn refuse(&self, token: &[u8], message: impl Display) -> Halt {
        Halt::Mistake(Mistake::new(self.tokens.span(token), message).into())
    }
}
