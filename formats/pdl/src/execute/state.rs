//! What the executor keeps between runs of the matcher and the rewriters.

use super::entities::{Entities, ROOM};
use super::link::Linked;
use super::memory::Memory;
use super::natives::Natives;
use super::rewriter::Changes;
use crate::error::Result;
use crate::host::Host;
use crate::program::{MAX_LOOP_DEPTH, Program};

/// A pattern that fits an op. See [`Executor`](crate::Executor) for an example.
#[non_exhaustive]
pub struct Found<H: Host> {
    /// Its index in the program's patterns.
    pub pattern: usize,
    /// Its benefit.
    pub benefit: u16,
    /// What its rewriter would get.
    pub args: Entities<H>,
}

/// The machine's memory and buffers, which are reused from run to run.
pub(super) struct State<'p, H: Host> {
    pub(super) program: &'p Program,
    pub(super) linked: Linked<'p, H>,
    pub(super) memory: Memory<H>,
    /// For each loop that is running, its address and the index of its next element.
    pub(super) loops: Vec<(u64, usize)>,
    /// The first `found` entries are the matches of the last op. The rest are kept to reuse their
    /// buffers.
    pub(super) matches: Vec<Found<H>>,
    pub(super) found: usize,
    /// The matcher can stop at this address, since no match for the current op lies beyond it.
    pub(super) end: u64,
    /// Whether to keep every match, or only the best.
    pub(super) keeps_all: bool,
    pub(super) args: Entities<H>,
    pub(super) results: Entities<H>,
    pub(super) values: Vec<H::Value>,
    pub(super) types: Vec<H::Type>,
    pub(super) attributes: Vec<(H::Name, H::Attribute)>,
    pub(super) changes: Changes<H>,
}

impl<'p, H: Host> State<'p, H> {
    pub(super) fn new(program: &'p Program, host: &mut H, natives: Natives<'p, H>) -> Result<Self> {
        let mut memory = Memory::new(program.parts());
        Ok(Self {
            program,
            linked: Linked::new(program, host, natives, &mut memory.slots)?,
            memory,
            loops: Vec::with_capacity(MAX_LOOP_DEPTH),
            matches: Vec::new(),
            found: 0,
            end: 0,
            keeps_all: false,
            args: Entities::new(),
            results: Entities::new(),
            values: Vec::with_capacity(ROOM),
            types: Vec::with_capacity(ROOM),
            attributes: Vec::new(),
            changes: Changes::new(),
        })
    }
}
