//! What a listing must know about a whole module before its first line.

use alloc::vec::Vec;

use opcodec::{Error, Instruction};

use super::friendly::FriendlyNames;
use super::nesting::{Nesting, PlacedBlock};
use super::{Disassembler, declares_type, result_word};
use crate::{Id, Module, NumberType, Op};

/// An instruction, with its place.
pub(super) struct Line<'o, 'a> {
    pub(super) op: &'o Op<'a>,
    pub(super) position: usize,
    pub(super) words: &'a [[u8; 4]],
    /// The type of a constant's value, or of a switch's cases.
    pub(super) literal_type: NumberType,
}

impl Line<'_, '_> {
    #[inline]
    pub(super) fn word(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.words[index])
    }

    #[inline]
    pub(super) fn result(&self) -> Option<Id> {
        result_word(self.op.variant()).map(|index| Id(self.word(index)))
    }
}

pub(super) fn each_line<'a, E: From<Error>>(
    module: &'a Module<'_>,
    mut take: impl FnMut(&Line<'_, 'a>) -> Result<(), E>,
) -> Result<(), E> {
    let mut decoder = module.instructions();
    loop {
        let position = decoder.position() as usize;
        match &decoder.next() {
            Some(Ok(op)) => {
                let words = &module.words()[position..decoder.position() as usize];
                let definitions = decoder.context();
                let literal_type = match *op {
                    Op::Constant { result_type, .. } | Op::SpecConstant { result_type, .. } => {
                        definitions.number_type(result_type)
                    }
                    Op::Switch { selector, .. } => definitions.type_of_integer(selector),
                    _ => NumberType::new(None, false),
                };
                take(&Line { op, position, words, literal_type })?;
            }
            Some(Err(error)) => return Err((*error).into()),
            None => return Ok(()),
        }
    }
}

#[derive(Default)]
pub(super) struct Outline {
    pub(super) names: FriendlyNames,
    /// The blocks, in the order of the listing.
    pub(super) blocks: Vec<PlacedBlock>,
    /// The titles of sections, each with the position that it stands before.
    pub(super) headings: Vec<(usize, &'static str)>,
}

impl Outline {
    pub(super) fn new(module: &Module<'_>, options: &Disassembler) -> Self {
        let follows_flow = options.nested_indent || options.reorder_blocks;
        if options.raw_ids && !options.comments && !follows_flow {
            return Self::default();
        }
        let mut names = FriendlyNames::new(size_of_val(module.words()));
        let (mut nesting, mut headings) = (Nesting::default(), Vec::new());
        // The listing meets the same error, after it has written the lines before it.
        let _ = each_line(module, |line| {
            if !options.raw_ids {
                names.learn(line);
            }
            if follows_flow {
                nesting.learn(line);
            }
            if options.comments
                && let Some(title) = section_of(line.op)
                && headings.iter().all(|&(_, earlier)| earlier != title)
            {
                headings.push((nesting.first_block().unwrap_or(line.position), title));
            }
            Ok::<_, Error>(())
        });
        if !names.fit(module.words()) {
            names = FriendlyNames::default();
        }
        let mut blocks = nesting.finish();
        if !options.reorder_blocks {
            blocks.sort_unstable_by_key(|block| block.position);
        }
        Self { names, blocks, headings }
    }
}

fn section_of(op: &Op<'_>) -> Option<&'static str> {
    match op {
        Op::Decorate { .. }
        | Op::DecorateId { .. }
        | Op::DecorateString { .. }
        | Op::MemberDecorate { .. }
        | Op::MemberDecorateIdEXT { .. }
        | Op::MemberDecorateString { .. }
        | Op::GroupDecorate { .. }
        | Op::GroupMemberDecorate { .. } => Some("Annotations"),
        Op::Name { .. }
        | Op::MemberName { .. }
        | Op::Source { .. }
        | Op::SourceContinued { .. }
        | Op::SourceExtension { .. }
        | Op::String { .. }
        | Op::Line { .. }
        | Op::NoLine
        | Op::ModuleProcessed { .. } => Some("Debug Information"),
        _ => declares_type(op.variant()).then_some("Types, variables and constants"),
    }
}
