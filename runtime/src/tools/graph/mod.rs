//! Control-flow graphs, and their text for Graphviz. It needs the feature `text`.

mod code;
mod dot;
mod order;

use alloc::string::String;
use alloc::vec::Vec;

pub use dot::Dot;
pub use order::post_order;

/// The basic blocks of a function or a program. Control enters at the first.
///
/// ```
/// let mut graph = opcodec::graph::Graph::new("spin");
/// graph.start_block(7, "top");
/// graph.add_line("again");
/// graph.add_edge(7, "");
/// assert!(graph.dot().to_string().contains("g0_7 -> g0_7"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Graph {
    /// The function's name.
    pub name: String,
    /// Its blocks, in the order of the code.
    pub blocks: Vec<Block>,
}

/// Instructions that control enters only at the first. [`Graph`] has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// What an [`Edge`] knows it by: its position, its label's id or its index.
    pub id: u64,
    /// Its heading.
    pub name: String,
    /// The text of each instruction.
    pub lines: Vec<String>,
    /// Where control can go from its end.
    pub edges: Vec<Edge>,
}

/// A way out of a [`Block`]. [`Graph`] has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The id of the block that it leads to. If the graph has none such, it is drawn as missing.
    pub to: u64,
    /// When it is taken. It can be empty.
    pub label: String,
}

impl Graph {
    /// A graph with no blocks.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), blocks: Vec::new() }
    }

    /// Adds a block, which gets the lines and edges that follow. Any before the first are dropped.
    pub fn start_block(&mut self, id: u64, name: impl Into<String>) {
        self.blocks.push(Block::new(id, name));
    }

    /// Adds the text of an instruction to the last block.
    pub fn add_line(&mut self, text: impl Into<String>) {
        if let Some(block) = self.blocks.last_mut() {
            block.lines.push(text.into());
        }
    }

    /// Adds a way from the last block to the one with the id `to`.
    pub fn add_edge(&mut self, to: u64, label: impl Into<String>) {
        if let Some(block) = self.blocks.last_mut() {
            block.add_edge(to, label);
        }
    }

    /// The text for Graphviz. A [`Dot`] can hold several graphs.
    pub fn dot(&self) -> Dot<'_> {
        Dot(core::slice::from_ref(self))
    }
}

impl Block {
    /// A block with no lines and no edges.
    pub fn new(id: u64, name: impl Into<String>) -> Self {
        Self { id, name: name.into(), lines: Vec::new(), edges: Vec::new() }
    }

    /// Adds a way to the block with the id `to`.
    pub fn add_edge(&mut self, to: u64, label: impl Into<String>) {
        self.edges.push(Edge { to, label: label.into() });
    }
}
