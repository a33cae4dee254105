//! A matcher or rewriter, before it is compiled.

use super::step::Step;
use crate::bytecode::Kind;
use crate::error::{Error, Result, ensure};
use crate::sort::{Sort, listed};

/// A value of a [`Function`]: an argument, or what a step gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Var {
    pub(super) index: usize,
    pub(super) sort: Sort,
}

/// A block of a [`Function`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block(pub(super) usize);

/// A step with its inputs, outputs and successors.
#[derive(Debug, Clone)]
pub(super) struct Node<'a> {
    pub(super) step: Step<'a>,
    pub(super) inputs: Vec<Var>,
    pub(super) outputs: Vec<Var>,
    pub(super) successors: Vec<Block>,
    /// The step's offset in the source text, if there is one.
    pub(super) byte_offset: Option<usize>,
}

/// The matcher or a rewriter. Steps go to the end of the current block, which at first is the entry.
///
/// Mistakes are reported by [`compile`](super::compile). See the [module](super) for an example.
#[derive(Debug, Clone)]
pub struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) is_matcher: bool,
    pub(super) arguments: Vec<Var>,
    pub(super) sorts: Vec<Sort>,
    pub(super) blocks: Vec<Vec<Node<'a>>>,
    pub(super) current: Block,
}

impl<'a> Function<'a> {
    pub(super) fn new(name: &'a str, is_matcher: bool) -> Self {
        let (arguments, sorts) = Default::default();
        Self { name, is_matcher, arguments, sorts, blocks: vec![Vec::new()], current: Block(0) }
    }

    /// An empty matcher, and the op that it is to match.
    pub fn matcher() -> (Self, Var) {
        let mut matcher = Self::new("matcher", true);
        let root = matcher.argument(Kind::Operation);
        (matcher, root)
    }

    /// An empty rewriter, and its arguments.
    pub fn rewriter<const N: usize>(name: &'a str, parameters: [Kind; N]) -> (Self, [Var; N]) {
        let mut rewriter = Self::new(name, false);
        let arguments = parameters.map(|kind| rewriter.argument(kind));
        (rewriter, arguments)
    }

    /// Gives a rewriter one more argument.
    pub fn argument(&mut self, kind: Kind) -> Var {
        let var = self.var(kind.into());
        self.arguments.push(var);
        var
    }

    /// A new, empty block.
    pub fn block(&mut self) -> Block {
        self.blocks.push(Vec::new());
        Block(self.blocks.len() - 1)
    }

    /// Makes `block` the current one.
    ///
    /// # Panics
    ///
    /// If this function has no such block.
    pub fn enter(&mut self, block: Block) {
        assert!(block.0 < self.blocks.len(), "the block belongs to another function");
        self.current = block;
    }

    /// Adds a step that has no successors, and returns what it gives.
    pub fn add(&mut self, step: Step<'a>, inputs: &[Var]) -> Vec<Var> {
        self.branch(step, inputs, &[])
    }

    /// Adds a step that gives one value.
    pub fn define(&mut self, step: Step<'a>, inputs: &[Var]) -> Var {
        let first = self.add(step, inputs).first().copied();
        // Using a value that nothing defines is an error later.
        first.unwrap_or_else(|| self.var(Sort::Value))
    }

    /// Adds a step that ends the block, and returns what it gives.
    pub fn branch(&mut self, step: Step<'a>, inputs: &[Var], successors: &[Block]) -> Vec<Var> {
        let sorts = step.outputs(&sorts_of(inputs)).unwrap_or_default();
        let outputs: Vec<_> = sorts.into_iter().map(|sort| self.var(sort)).collect();
        let (inputs, successors) = (inputs.to_vec(), successors.to_vec());
        self.push(Node { step, inputs, outputs: outputs.clone(), successors, byte_offset: None });
        outputs
    }

    /// Adds a test that leads to `otherwise` if it fails, and enters a new block for when it holds.
    pub fn require(&mut self, test: Step<'a>, inputs: &[Var], otherwise: Block) -> Vec<Var> {
        let next = self.block();
        let outputs = self.branch(test, inputs, &[next, otherwise]);
        self.enter(next);
        outputs
    }

    pub(super) fn push(&mut self, node: Node<'a>) {
        self.blocks[self.current.0].push(node);
    }

    pub(super) fn var(&mut self, sort: Sort) -> Var {
        self.sorts.push(sort);
        Var { index: self.sorts.len() - 1, sort }
    }

    /// Checks the rules that involve only this step.
    pub(super) fn check(&self, node: &Node<'_>, is_last: bool) -> Result<()> {
        node.step.check_place(self.is_matcher)?;
        let is_ours = node.inputs.iter().all(|var| self.sorts.get(var.index) == Some(&var.sort))
            && node.successors.iter().all(|block| block.0 < self.blocks.len());
        ensure!(is_ours, "it refers to another function");
        let outputs = node.step.outputs(&sorts_of(&node.inputs))?;
        ensure!(outputs == sorts_of(&node.outputs), "it gives {}", listed(&outputs));
        let (wanted, found) = (node.step.successor_count(), node.successors.len());
        let needed = wanted.unwrap_or(0);
        ensure!(needed == found, "it needs {needed} successors, not {found}");
        ensure!(is_last || wanted.is_none(), "it must be the last of its block");
        ensure!(!is_last || wanted.is_some(), "it is the last of its block, and leads nowhere");
        Ok(())
    }

    /// Says which step an error is about.
    pub(super) fn blame(&self, node: &Node<'_>, error: Error) -> Error {
        error.within(format_args!("{} in {:?}", node.step.name(), self.name)).at(node.byte_offset)
    }
}

pub(super) fn sorts_of(vars: &[Var]) -> Vec<Sort> {
    vars.iter().map(|var| var.sort).collect()
}
