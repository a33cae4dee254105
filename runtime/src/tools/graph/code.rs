//! The graph of any set's code, from the roles of its operands.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;

use super::Graph;
use crate::error::Error;
use crate::set::{Decoder, Format, Instruction, InstructionSet};
use crate::stream::{Geometry, Reader};
use crate::text::{Dialect, Listing};
use crate::tools::flow::{Branch, Branches, for_each_placed};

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
        let decoder = || Decoder::<I::Op<'_>>::new(code, context());
        let labels = self.all_labels(decoder());
        let mut branches = Branches::new(I::SET);
        for_each_placed(decoder(), |op, at| branches.add(op, at))?;
        let landings: BTreeSet<_> =
            branches.all.iter().filter_map(|branch| branches.landing(branch)).collect();

        let mut graph = Graph::new(I::SET.name);
        let (mut to_come, mut is_open) = (branches.all.as_slice(), false);
        let end = for_each_placed(decoder(), |op, at| {
            let (start, label) = (at.start(), labels.get(&at.start()).and_then(|all| all.first()));
            if !is_open || label.is_some() || landings.contains(&start) {
                if is_open {
                    graph.add_edge(start, "");
                }
                graph.start_block(start, label.cloned().unwrap_or_else(|| format!("{start:#06x}")));
            }
            let mut line = String::new();
            self.print(op, at, &labels, dialect, &mut line);
            graph.add_line(line);

            let count = to_come.iter().take_while(|branch| branch.from == start).count();
            let own = to_come.split_off(..count).unwrap_or_default();
            add_edges(&mut graph, own, &branches);
            is_open = own.is_empty() && !op.variant().terminator;
            if !own.is_empty() && !op.variant().terminator {
                graph.add_edge(at.end(), "next");
            }
        })?;
        if is_open {
            graph.add_edge(end, "");
        }
        if graph.blocks.iter().flat_map(|block| &block.edges).any(|edge| edge.to == end) {
            graph.start_block(end, "end");
        }
        Ok(graph)
    }
}

/// An edge has the name of its operand, with an index if that is a list.
fn add_edges(graph: &mut Graph, own: &[Branch], branches: &Branches) {
    for of_field in own.chunk_by(|one, other| one.field.name == other.field.name) {
        for (index, branch) in of_field.iter().enumerate() {
            let name = branch.field.name.trim_start_matches(|c: char| c.is_ascii_digit());
            let label = if of_field.len() > 1 { format!("{name}[{index}]") } else { name.into() };
            graph.add_edge(branches.landing(branch).unwrap_or(NOWHERE), label);
        }
    }
}
