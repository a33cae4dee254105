//! One operand of the grammar from its tokens.

use alloc::format;

use opcodec::Value;
use opcodec::schema::{Class, Field, Kind, Schema};
use opcodec::text::{Names, excerpt};

use super::{Halt, Parser, Step, code_of};
use crate::generated::spellings::MASK_NAMES;
use crate::text::number::{Number, plain_decimal};
use crate::text::tokens::{is_opcode, string_length};
use crate::text::{describes, is_id};
use crate::{Id, Literal};

impl<'t> Parser<'t> {
    #[inline(always)]
    pub(super) fn operand(&mut self, kind: Kind) -> Step {
        if is_id(kind) { self.next_id() } else { self.other_operand(kind) }
    }

    #[inline(never)]
    fn other_operand(&mut self, kind: Kind) -> Step {
        match kind {
            Kind::Optional(element) if self.tokens.is_at_operand() => self.operand(*element),
            Kind::List(element) => {
                while self.tokens.is_at_operand() {
                    self.operand(*element)?;
                }
                Ok(())
            }
            Kind::Array { element, length } => (0..length).try_for_each(|_| self.operand(*element)),
            Kind::Derived(schema) => self.derived(schema),
            Kind::Unsigned { .. } => self.token().and_then(|token| self.plain_number(token)),
            Kind::Float { .. } => self.token().and_then(|token| self.number(Number::SINGLE, token)),
            Kind::Text => self.token().and_then(|token| self.string(token)),
            _ => Ok(()),
        }
    }

    fn derived(&mut self, schema: &'static Schema) -> Step {
        if let Class::Group { .. } = schema.class {
            return self.fields(schema.variants[0].fields);
        }
        let token = match self.token() {
            Err(Halt::Missing) => return Err(self.missing_name(schema)),
            token => token?,
        };
        match (schema.class, schema.selected) {
            (Class::Mask, _) => self.mask(schema, token),
            (_, false) => self.enumerant(schema, token),
            (Class::Instructions(_), true) => self.extended(schema, token),
            _ => self.literal(schema, token),
        }
    }

    /// A name written with `Op`, as in `OpSpecConstantOp %int OpISub`, seems to start an instruction.
    #[cold]
    fn missing_name(&mut self, schema: &'static Schema) -> Halt {
        let token = self.tokens.current;
        if !is_opcode(token) || self.tokens.is_at_line_start() {
            return Halt::Missing;
        }
        let name = &token["Op".len()..];
        let schema = if schema.selected { self.imported_set(schema) } else { Some(schema) };
        let message = match schema {
            Some(schema) if self.names.find(schema, name).is_some() => {
                format!("write `{}` here, without `Op`", excerpt(name))
            }
            Some(schema @ Schema { class: Class::Instructions(_), .. }) => {
                Names::unknown(schema, name)
            }
            _ => return Halt::Missing,
        };
        self.tokens.take();
        self.refuse(token, message)
    }

    /// The instructions of the set that the current `OpExtInst` names, if `sets` has it.
    fn imported_set(&self, sets: &'static Schema) -> Option<&'static Schema> {
        let Class::Instructions(_) = sets.class else { return None };
        let number = self.definitions.imported(Id(self.word(3))).set().ok()?;
        match sets.variants.get(number as usize)?.fields.first()?.kind {
            Kind::Derived(schema) => Some(schema),
            _ => None,
        }
    }

    fn fields(&mut self, fields: &'static [Field]) -> Step {
        fields.iter().try_for_each(|field| self.operand(field.kind))
    }

    #[inline(always)]
    fn token(&mut self) -> Step<&'t [u8]> {
        if self.tokens.current.starts_with(b"!") { Err(Halt::RawWord) } else { self.any_token() }
    }

    #[inline(always)]
    pub(super) fn any_token(&mut self) -> Step<&'t [u8]> {
        if self.tokens.is_at_operand() { Ok(self.tokens.take()) } else { Err(Halt::Missing) }
    }

    #[inline(never)]
    fn next_id(&mut self) -> Step {
        let token = self.token()?;
        self.id(token)
    }

    #[inline(always)]
    pub(super) fn id(&mut self, token: &'t [u8]) -> Step {
        if let [b'%', name @ ..] = token
            && let Some(number) = self.ids.renumbered(name)
        {
            self.push(number);
            return Ok(());
        }
        self.any_id(token)
    }

    #[inline(never)]
    fn any_id(&mut self, token: &'t [u8]) -> Step {
        let [b'%', name @ ..] = token else { return Err(self.expected("an id", token)) };
        let number = self.ids.number(name).map_err(|message| self.refuse(token, message))?;
        self.push(number);
        Ok(())
    }

    fn enumerant(&mut self, schema: &'static Schema, token: &[u8]) -> Step {
        let variant = self.variant(schema, token)?;
        self.push(code_of(variant));
        self.fields(variant.fields)
    }

    /// Parameters follow from the lowest bit up, whatever the order of the names.
    fn mask(&mut self, schema: &'static Schema, token: &[u8]) -> Step {
        let (flags, mut bits) = (schema.variants[0].fields, 0);
        for name in token.split(|byte| *byte == b'|').filter(|name| name != b"None") {
            let flag = self.names.find(schema, name).and_then(|index| Some(1 << flags[index].bit?));
            let other = || {
                let mut others = MASK_NAMES.iter();
                Some(others.find(|each| describes(schema, each.0) && each.1.as_bytes() == name)?.2)
            };
            bits |= flag.or_else(other).ok_or_else(|| match name {
                [] => self.refuse(token, "`|` stands between two names, with no space"),
                _ => self.refuse(name, Names::unknown(schema, name)),
            })?;
        }
        self.push(bits);
        for flag in flags.iter().filter(|flag| flag.bit.is_some_and(|bit| bits >> bit & 1 != 0)) {
            if let Kind::Optional(parameters) = flag.kind {
                self.operand(*parameters)?;
            }
        }
        Ok(())
    }

    /// A non-semantic instruction can go by its number, since all its operands are ids.
    fn extended(&mut self, sets: &'static Schema, token: &[u8]) -> Step {
        let Ok(number) = self.definitions.imported(Id(self.word(3))).set() else {
            return Err(self.refuse(token, "the set is not the id of an earlier OpExtInstImport"));
        };
        let known = sets.variants.get(number as usize);
        if let Some(set) = known
            && let Kind::Derived(schema) = set.fields[0].kind
            && !(set.name.starts_with("NonSemantic.") && token[0].is_ascii_digit())
        {
            return self.enumerant(schema, token);
        }
        self.plain_number(token)?;
        self.operand(Kind::List(&Id::KIND))
    }

    /// Both `OpConstant`'s type and `OpSwitch`'s selector are the first operand.
    fn literal(&mut self, schema: &Schema, token: &[u8]) -> Step {
        let (definitions, id) = (&self.definitions, Id(self.word(1)));
        let (number_type, undeclared) = if describes(schema, Literal::KIND) {
            (definitions.number_type(id), "the result type is no number type declared earlier")
        } else {
            (definitions.type_of_integer(id), "the selector is no integer defined earlier")
        };
        match (Number::of(number_type), number_type.width()) {
            (Some(number), _) => self.number(number, token),
            (None, 0) => Err(self.refuse(token, undeclared)),
            (None, width) => {
                let message =
                    format!("this {width}-bit type has no literals; write each word as `!N`");
                Err(self.refuse(token, message))
            }
        }
    }

    #[inline]
    fn plain_number(&mut self, token: &[u8]) -> Step {
        let Some(number) = plain_decimal(token) else { return self.number(Number::WORD, token) };
        self.push(number);
        Ok(())
    }

    pub(super) fn number(&mut self, number: Number, token: &[u8]) -> Step {
        let bits = number.parse(token).map_err(|message| self.refuse(token, message))?;
        let count = number.width().div_ceil(32) as usize;
        self.words.extend(&bits.to_le_bytes().as_chunks().0[..count]);
        Ok(())
    }

    /// A backslash keeps the next byte as it is.
    pub(super) fn string(&mut self, token: &[u8]) -> Step {
        if token[0] != b'"' {
            return Err(self.expected("a string in quotes", token));
        }
        let Some(length) = string_length(token) else {
            return Err(self.refuse(&token[..1], "the string has no closing quote"));
        };
        if length < token.len() {
            return Err(self.expected("a space after the string", &token[length..]));
        }
        let mut rest = &token[1..length - 1];
        if let Some(index) = memchr::memchr(0, rest) {
            return Err(self.refuse(&rest[index..=index], "a NUL would end the string here"));
        }
        let (start, mut filled) = (self.words.len(), 0);
        self.words.resize(start + rest.len() / 4 + 1, [0; 4]);
        let room = self.words[start..].as_flattened_mut();
        while let Some(index) = memchr::memchr(b'\\', rest) {
            room[filled..][..index].copy_from_slice(&rest[..index]);
            room[filled + index] = rest[index + 1];
            (filled, rest) = (filled + index + 1, &rest[index + 2..]);
        }
        room[filled..][..rest.len()].copy_from_slice(rest);
        self.words.truncate(start + (filled + rest.len()) / 4 + 1);
        Ok(())
    }

    #[cold]
    pub(super) fn expected(&self, what: &str, token: &[u8]) -> Halt {
        self.refuse(token, format_args!("expected {what}, found `{}`", excerpt(token)))
    }
}
