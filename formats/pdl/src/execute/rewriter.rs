//! Changing an IR. Each change is checked before it is made, so an error leaves no dangling use.

use foldhash::HashSet;

use crate::error::{Result, ensure};
use crate::host::{Host, NewOp};

/// What rewriting has done, and the buffers that it reuses.
pub(super) struct Changes<H: Host> {
    /// The ops that the driver should look at again, in MLIR's order. Some may be erased by now.
    pub(super) touched: Vec<H::Op>,
    /// The number of ops, operands and results that were created.
    pub(super) growth: u64,
    operands: Vec<H::Value>,
    /// The op that is about to be erased, with all that it holds, in the order of erasing.
    doomed: Vec<H::Op>,
    /// The indices of the ops inside it.
    inner: HashSet<usize>,
    /// The values that those ops, and their blocks, define.
    inner_values: Vec<H::Value>,
}

impl<H: Host> Changes<H> {
    pub(super) fn new() -> Self {
        let (touched, growth, operands, doomed, inner, inner_values) = Default::default();
        Self { touched, growth, operands, doomed, inner, inner_values }
    }
}

/// How a native rewrite changes the IR. See [`Natives`](crate::Natives) for an example.
pub struct Rewriter<'a, H: Host> {
    pub(super) host: &'a mut H,
    pub(super) root: H::Op,
    pub(super) changes: &'a mut Changes<H>,
}

impl<H: Host> Rewriter<'_, H> {
    /// The host, for reading the IR and for making names, attributes and types. Changes to ops that
    /// are made through it bypass the checks and the driver's worklist.
    pub fn host(&mut self) -> &mut H {
        self.host
    }

    /// Creates an op just before the one that was matched.
    ///
    /// # Errors
    ///
    /// If an operand has been erased, or the host refuses the op.
    pub fn create(&mut self, new: &NewOp<'_, H>) -> Result<H::Op> {
        self.check_alive(new.operands)?;
        let op = self.host.create(new, self.root)?;
        self.changes.growth += (1 + new.operands.len() + new.types.len()) as u64;
        self.changes.touched.push(op);
        Ok(op)
    }

    /// Replaces the results of `op` with `values`, and erases it.
    ///
    /// # Errors
    ///
    /// If there is not one value for each result, or something erased would still be used.
    pub fn replace(&mut self, op: H::Op, values: &[H::Value]) -> Result<()> {
        self.doom(op)?;
        self.check_alive(values)?;
        let (results, given) = (self.host.result_count(op), values.len());
        ensure!(
            results == given,
            "the op needs {results} replacement{}, and is given {given}",
            if results == 1 { "" } else { "s" }
        );
        for (index, &new) in values.iter().enumerate() {
            let is_doomed =
                self.host.defining_op(new) == Some(op) || self.changes.inner_values.contains(&new);
            let would_dangle = is_doomed && self.is_used_outside(self.host.result(op, index), op);
            ensure!(
                !would_dangle,
                "result {index} is replaced with a value that is erased with the op"
            );
        }
        for (index, &new) in values.iter().enumerate() {
            let old = self.host.result(op, index);
            if old != new {
                self.changes.touched.extend(self.host.users(old));
                self.host.replace_uses(old, new);
            }
        }
        self.erase_doomed();
        Ok(())
    }

    /// Erases `op` and all that it holds.
    ///
    /// # Errors
    ///
    /// If it has been erased already, or one of its values is still used.
    pub fn erase(&mut self, op: H::Op) -> Result<()> {
        self.doom(op)?;
        for index in 0..self.host.result_count(op) {
            let is_used = self.is_used_outside(self.host.result(op, index), op);
            ensure!(!is_used, "the op cannot be erased, since its result {index} is still used");
        }
        self.erase_doomed();
        Ok(())
    }

    pub(super) fn check_alive(&self, values: &[H::Value]) -> Result<()> {
        let are_alive = values.iter().all(|&value| self.host.contains_value(value));
        ensure!(are_alive, "it uses a value that has been erased");
        Ok(())
    }

    fn is_used_outside(&self, value: H::Value, op: H::Op) -> bool {
        self.host
            .users(value)
            .any(|user| user != op && !self.changes.inner.contains(&self.host.index(user)))
    }

    /// Collects `op` and its descendants for erasing, and checks that no op outside uses their
    /// values.
    fn doom(&mut self, op: H::Op) -> Result<()> {
        ensure!(self.host.contains(op), "the op has been erased already");
        let (host, Changes { doomed, inner, inner_values, .. }) = (&*self.host, &mut *self.changes);
        doomed.clear();
        inner_values.clear();
        if !inner.is_empty() {
            *inner = HashSet::default();
        }
        push_post_order(op, doomed, |op, ops| host.children_to_erase(op, ops));
        for &held in &*doomed {
            host.block_arguments(held, inner_values);
            if held != op {
                inner.insert(host.index(held));
                inner_values
                    .extend((0..host.result_count(held)).map(|index| host.result(held, index)));
            }
        }
        let leaks = self.changes.inner_values.iter().any(|&value| self.is_used_outside(value, op));
        ensure!(!leaks, "the op cannot be erased, since a value inside it is used outside");
        Ok(())
    }

    /// Erases the collected ops. An op whose result they used is queued again if that has at most
    /// one user left, since it may now match or be dead.
    fn erase_doomed(&mut self) {
        let (host, Changes { doomed, operands, touched, .. }) =
            (&mut *self.host, &mut *self.changes);
        for &op in &*doomed {
            operands.clear();
            operands.extend((0..host.operand_count(op)).map(|index| host.operand(op, index)));
            operands.dedup();
            host.erase(op);
            for &value in &*operands {
                let Some(source) = host.defining_op(value).filter(|&source| host.contains(source))
                else {
                    continue;
                };
                let mut users = host.users(value);
                if users.next().is_none_or(|first| users.all(|user| user == first)) {
                    touched.push(source);
                }
            }
        }
    }
}

/// Appends `root` and all inside it, each op after its `children` and those in the order given.
#[inline]
pub(super) fn push_post_order<T: Copy>(
    root: T,
    ops: &mut Vec<T>,
    children: impl Fn(T, &mut Vec<T>),
) {
    let start = ops.len();
    children(root, ops);
    if ops.len() == start {
        return ops.push(root);
    }
    // It builds the reverse, in which a parent precedes its children, and then flips that.
    let mut pending = ops.split_off(start);
    ops.push(root);
    while let Some(op) = pending.pop() {
        ops.push(op);
        children(op, &mut pending);
    }
    ops[start..].reverse();
}
