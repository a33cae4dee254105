//! The graph of any set's code, from the roles of its operands.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;

use super::Graph;
use crate::error::Error;
use crate::reflect::flow::{Branch, Branches};
use crate::set::{File, FileError, Format, InstructionSet};
use crate::stream::{Geometry, Reader};
use crate::text::{Dialect, Listing, Outline};

/// The id that an edge leads to when its target names no position.
const NOWHERE: u64 = u64::MAX;

impl Graph {
    /// The graph of `bytes`, from the default context. A block's id is its position.
    ///
    /// A block ends at a terminator or at an instruction with a branch target, as a call can have.
    ///
    /// ```
    /// use opcodec::graph::Graph;
    /// use opcodec::{Bytes, Instruction, Rel};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op { Step, JumpIf(Rel<i8>), #[op(terminator)] Halt }
    ///
    /// let graph = Graph::of::<Op>(&Op::assemble("Step \n top: Step \n JumpIf top \n Halt")?)?;
    /// assert_eq!(graph.blocks[1].lines, ["Step", "JumpIf L0"]);
    /// assert!(graph.blocks[1].edges.iter().map(|edge| edge.to).eq([1, 4]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn of<I: InstructionSet<Start: Default>>(bytes: &[u8]) -> Result<Self, Error> {
        const { assert!(!<I::Frame as Format>::Stream::PACKED, "use `Listing::graph` for bits") };
        Listing::new().graph::<I>(Reader::new(bytes), Default::default, &mut ())
    }

    /// The graph of each body of `file`, at any depth. One is named by the `key` of the struct that holds
    /// it, and a region by the body around it and its offset, as in `main@0x2c`.
    ///
    /// ```
    /// use opcodec::graph::Graph;
    /// use opcodec::{Body, Bytes, File, Instruction, Operand};
    ///
    /// #[derive(Instruction)]
    /// #[op(format = Bytes)]
    /// enum Op<'a> { Step, Loop(#[op(size = u8)] Body<'a, Op<'a>>) }
    ///
    /// #[derive(Operand)]
    /// #[op(magic = b"L")]
    /// struct Script<'a> { main: Body<'a, Op<'a>> }
    ///
    /// let graphs = Graph::of_file(&Script::from_bytes(b"L\x01\x01\x00")?)?;
    /// assert!(graphs.iter().map(|graph| &graph.name).eq(["main", "main@0x3"]));
    /// assert_eq!(graphs[0].blocks[0].lines, ["Loop {...}"]);
    /// # Ok::<(), opcodec::FileError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn of_file(file: &impl File) -> Result<Vec<Self>, FileError> {
        Listing::new().file_graphs(file, &mut ())
    }

    pub(crate) fn of_outline(Outline { name, lines, branches, end }: Outline) -> Self {
        let landings: BTreeSet<_> =
            branches.all.iter().filter_map(|branch| branches.landing(branch)).collect();
        let mut graph = Self::new(name);
        let (mut to_come, mut is_open) = (branches.all.as_slice(), false);
        for line in lines {
            let start = line.at.start();
            if !is_open || line.label.is_some() || landings.contains(&start) {
                if is_open {
                    graph.add_edge(start, "");
                }
                graph.start_block(start, line.label.unwrap_or_else(|| format!("{start:#06x}")));
            }
            graph.add_line(line.text);

            let count = to_come.iter().take_while(|branch| branch.from == start).count();
            let own = to_come.split_off(..count).unwrap_or_default();
            add_edges(&mut graph, own, &branches);
            is_open = own.is_empty() && !line.is_terminator;
            if !own.is_empty() && !line.is_terminator {
                graph.add_edge(line.at.end(), "next");
            }
        }
        if is_open {
            graph.add_edge(end, "");
        }
        if graph.blocks.iter().flat_map(|block| &block.edges).any(|edge| edge.to == end) {
            graph.start_block(end, "end");
        }
        graph
    }
}

impl Listing {
    /// As [`Graph::of`], with this listing's labels and syntax, and a context and dialect of yours.
    /// Each label starts a block.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn graph<I: InstructionSet>(
        &self,
        code: Reader<'_, <I::Frame as Format>::Stream>,
        context: impl Fn() -> I::Start,
        dialect: &mut impl Dialect,
    ) -> Result<Graph, Error> {
        let outermost = self.outline::<I>(code, context, dialect)?.into_iter().next();
        Ok(outermost.map(Graph::of_outline).unwrap_or_default())
    }

    /// As [`Graph::of_file`], which has an example, with this listing's labels and syntax, and a
    /// dialect of yours.
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn file_graphs(
        &self,
        file: &impl File,
        dialect: &mut impl Dialect,
    ) -> Result<Vec<Graph>, FileError> {
        Ok(self.outline_file(file, dialect)?.into_iter().map(Graph::of_outline).collect())
    }
}

fn add_edges(graph: &mut Graph, own: &[Branch], branches: &Branches) {
    for of_field in own.chunk_by(|one, other| one.field.name == other.field.name) {
        for (index, branch) in of_field.iter().enumerate() {
            let name = branch.field.name.trim_start_matches(|c: char| c.is_ascii_digit());
            let label = if of_field.len() > 1 { format!("{name}[{index}]") } else { name.into() };
            graph.add_edge(branches.landing(branch).unwrap_or(NOWHERE), label);
        }
    }
}
