//! What all parts of the printer share: numbers, remembered texts and limits.

use foldhash::HashMap;

use super::out::{Buffer, Out, SHORT, Sink, buffer};
use super::values::Locals;
use super::{attributes, metadata, predecessors, structs};
use crate::error::{Error, unsupported};
use crate::{AttributeKind, Body, Constant, GlobalId, MetadataId, MetadataItem, Module};

/// How deep types and constants can be nested.
const MAX_DEPTH: u32 = 256;

/// The text may have so many bytes for each part of the module, plus a base.
const EXPANSION: (u64, u64) = (256, 1 << 28);

/// A longer text is made anew each time.
const MAX_REMEMBERED: usize = 512;

/// A text that recurs, and is remembered by its number.
#[derive(Clone, Copy)]
pub(super) enum Numbered {
    Type,
    Constant,
    Global,
    Attributes,
    AttachmentKind,
    Operator,
}

/// A text that recurs, and is remembered by its value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Phrase {
    Flags(u16),
    Convention(u16),
    Attribute(AttributeKind),
    AttributeComment(u32),
    Expression(MetadataId),
    /// The step of a debug node's plan, and the number that it shows.
    Field(u32, u64),
}

/// A part of [`Texts::bytes`]. It is empty if the text is not known.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
}

struct Texts {
    bytes: Vec<u8>,
    numbered: [Vec<Span>; 6],
    phrases: HashMap<Phrase, Span>,
}

/// What outlasts one run of the printer.
pub(super) struct State {
    texts: Texts,
    buffer: Option<Buffer>,
    pub(super) program_address_space: u32,
    pub(super) structs: structs::Structs,
    /// The numbers of the globals that have no name.
    pub(super) unnamed: HashMap<GlobalId, u32>,
    pub(super) attributes: attributes::Sets,
    pub(super) metadata: metadata::Numbering,
    pub(super) locals: Locals,
    pub(super) addresses: predecessors::Addresses,
}

impl State {
    pub(super) fn new(module: &Module, structs: structs::Structs) -> Self {
        let in_order = super::globals::by_kind(module).concat().into_iter();
        Self {
            texts: Texts {
                bytes: vec![0; SHORT],
                numbered: Default::default(),
                phrases: HashMap::default(),
            },
            buffer: None,
            program_address_space: module.layout_address_space('P'),
            structs,
            unnamed: in_order.filter(|&id| module[id].name.is_empty()).zip(0..).collect(),
            attributes: attributes::Sets::of(module),
            metadata: metadata::Numbering::of(module),
            locals: Locals::default(),
            addresses: Default::default(),
        }
    }
}

pub(super) struct Printer<'p> {
    pub(super) module: &'p Module,
    pub(super) lists: &'p attributes::SortedLists,
    pub(super) out: Out<'p>,
    pub(super) state: State,
    /// The global that is being printed, and its body if it has one.
    pub(super) current: Option<GlobalId>,
    pub(super) body: &'p Body,
    depth: u32,
    /// At first only the base of the limit, since few modules need to be measured.
    max_length: u64,
    error: Option<Error>,
}

pub(super) static NO_BODY: std::sync::LazyLock<Body> = std::sync::LazyLock::new(Body::default);

impl<'p> Printer<'p> {
    pub(super) fn new(
        module: &'p Module,
        lists: &'p attributes::SortedLists,
        mut state: State,
        sink: &'p mut Sink<'p>,
    ) -> Self {
        Self {
            module,
            lists,
            out: Out::new(state.buffer.take().unwrap_or_else(buffer), sink),
            state,
            current: None,
            body: &NO_BODY,
            depth: 0,
            max_length: EXPANSION.1,
            error: None,
        }
    }

    pub(super) fn finish(mut self) -> (State, Result<(), Error>) {
        let outcome = self.outcome();
        self.state.buffer = Some(self.out.finish());
        (self.state, outcome)
    }

    pub(super) fn outcome(&self) -> Result<(), Error> {
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Prints a text, or copies it from the last time.
    #[inline(always)]
    pub(super) fn remembered(&mut self, kind: Numbered, at: usize, print: impl FnOnce(&mut Self)) {
        match self.state.texts.numbered[kind as usize].get(at) {
            Some(&span) if span.length != 0 => self.repeat(span),
            _ => self.remember(kind, at, print),
        }
    }

    #[inline(never)]
    fn remember(&mut self, kind: Numbered, at: usize, print: impl FnOnce(&mut Self)) {
        let span = self.record(print);
        let spans = &mut self.state.texts.numbered[kind as usize];
        spans.resize(spans.len().max(at + 1), Span::default());
        spans[at] = span;
    }

    /// As [`remembered`](Self::remembered).
    #[inline]
    pub(super) fn phrase(&mut self, phrase: Phrase, print: impl FnOnce(&mut Self)) {
        match self.state.texts.phrases.get(&phrase) {
            Some(&span) if span.length != 0 => self.repeat(span),
            _ => {
                let span = self.record(print);
                self.state.texts.phrases.insert(phrase, span);
            }
        }
    }

    #[inline(always)]
    fn repeat(&mut self, span: Span) {
        let (text, length) = (&self.state.texts.bytes[span.start as usize..], span.length as usize);
        match text.first_chunk::<SHORT>() {
            Some(short) if length <= SHORT => self.out.put_short(short, length),
            _ => self.out.put_long(&text[..length]),
        }
    }

    fn record(&mut self, print: impl FnOnce(&mut Self)) -> Span {
        let position = self.out.position();
        if self.goes_on() {
            print(self);
        }
        let bytes = &mut self.state.texts.bytes;
        match (self.out.since(position), u32::try_from(bytes.len())) {
            (Some(text), Ok(start)) if text.len() <= MAX_REMEMBERED && !self.out.is_stopped => {
                bytes.extend_from_slice(text);
                Span { start, length: text.len() as u32 }
            }
            _ => Span::default(),
        }
    }

    /// Prints a type or constant that has parts.
    pub(super) fn nested(&mut self, print: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.fail(unsupported!("a type or constant is nested over {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        print(self);
        self.depth -= 1;
    }

    /// Whether more text is wanted. Whatever can repeat a long text asks this first.
    #[inline]
    pub(super) fn goes_on(&mut self) -> bool {
        if self.out.position() > self.max_length && !self.out.is_stopped {
            self.check_length();
        }
        !self.out.is_stopped
    }

    #[cold]
    fn check_length(&mut self) {
        let (factor, base) = EXPANSION;
        self.max_length = base + factor * parts(self.module);
        if self.out.position() > self.max_length {
            self.fail(unsupported!(
                "the text grows past the limit of {base} bytes plus {factor} for each part of the module"
            ));
        }
    }

    #[cold]
    pub(super) fn fail(&mut self, error: Error) {
        self.out.stop();
        self.error.get_or_insert(match self.current {
            Some(id) => error.in_global(self.module.label(id)),
            None => error,
        });
    }

    /// Prints items with commas between them.
    #[inline(always)]
    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.out.put_if(index > 0, ", ");
            print(self, item);
        }
    }
}

/// How many instructions, operands, fields and bytes of names and data a module has.
pub(super) fn parts(module: &Module) -> u64 {
    let globals = module.globals().map(|(_, global)| {
        let code = global.body().map_or(0, |it| it.instruction_count() + it.operands.len());
        1 + global.name.len() + code
    });
    let types = module.types.iter().map(|(_, ty)| 1 + ty.parts().count());
    let constants = (0..module.constants.len()).map(|index| {
        match &module.constants[crate::ConstantId::at(index)] {
            Constant::Data(bytes) => bytes.len(),
            constant => 1 + constant.operands().len(),
        }
    });
    let metadata =
        (0..module.metadata.len()).map(|index| match module.metadata.get(MetadataId::at(index)) {
            MetadataItem::String(text) => text.len(),
            MetadataItem::Node(node) => 1 + node.fields().len(),
            MetadataItem::Value(_) => 1,
        });
    globals.chain(types).chain(constants).chain(metadata).map(|count| count as u64).sum()
}
