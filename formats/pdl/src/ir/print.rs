//! Printing ops in MLIR's generic syntax, with MLIR's numbering.

use std::fmt::{self, Write};

use super::{Block, Ir, Operation, Value};
use crate::syntax::{Attribute, quoted};

/// The text goes to the formatter in pieces of about this many bytes.
const PIECE: usize = 1 << 16;

impl fmt::Display for Ir {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = IrPrinter::new(self, out);
        printer.op(self.top, 0)?;
        printer.out.write_str(&printer.text)?;
        printer.out.write_str(&self.metadata)
    }
}

struct IrPrinter<'a, 'f> {
    ir: &'a Ir,
    /// The number of each value, by its index. All results of an op share one.
    values: Vec<u32>,
    /// The number of each block, by its index.
    blocks: Vec<u32>,
    text: String,
    out: &'a mut fmt::Formatter<'f>,
}

impl<'a, 'f> IrPrinter<'a, 'f> {
    /// MLIR numbers a whole region, and then the regions inside it from the last to the first.
    fn new(ir: &'a Ir, out: &'a mut fmt::Formatter<'f>) -> Self {
        let mut values = vec![0; ir.arenas.values.len()];
        let mut blocks = vec![0; ir.arenas.blocks.len()];
        let (mut next_argument, mut next_value) = (0.., 0..);
        let mut pending: Vec<_> = ir.regions(ir.top).iter().collect();
        while let Some(region) = pending.pop() {
            for (position, &block) in (0..).zip(region) {
                blocks[block.index()] = position;
                let numbers = if position == 0 { &mut next_argument } else { &mut next_value };
                ir.arguments(block).zip(numbers).for_each(|(value, n)| values[value.index()] = n);
                for op in ir.ops_in(block) {
                    let results = &mut values[ir.arenas[op].results.range()];
                    if !results.is_empty() {
                        results.fill(next_value.next().unwrap_or_default());
                    }
                    pending.extend(ir.regions(op));
                }
            }
        }
        Self { ir, values, blocks, text: String::new(), out }
    }

    fn op(&mut self, op: Operation, depth: usize) -> fmt::Result {
        let (ir, data) = (self.ir, &self.ir.arenas[op]);
        self.indent(depth);
        if let Some(first) = ir.results(op).next() {
            write!(self.text, "%{}", self.values[first.index()])?;
            if data.results.count > 1 {
                write!(self.text, ":{}", data.results.count)?;
            }
            self.text.push_str(" = ");
        }
        write!(self.text, "{}(", quoted(ir.op_name(op).as_bytes()))?;
        self.list(ir.operands(op), Self::value)?;
        self.text.push(')');
        self.bracketed(["[", "]"], ir.successors(op), |printer, &block| printer.label(block))?;
        let states_properties = ir.arenas.extra(op).is_some_and(|extra| extra.states_properties);
        if states_properties || data.properties != Attribute::EMPTY_DICTIONARY {
            self.text.extend([" <", ir.terms.text(data.properties), ">"]);
        }
        self.bracketed([" (", ")"], ir.regions(op), |printer, blocks| {
            printer.region(blocks, depth)
        })?;
        if data.attributes != Attribute::EMPTY_DICTIONARY {
            self.text.extend([" ", ir.terms.text(data.attributes)]);
        }
        self.text.push_str(" : ");
        let type_of = |value: Value| ir.arenas[value].ty;
        let (inputs, results) = (ir.operands(op).map(type_of), ir.results(op).map(type_of));
        ir.terms.push_signature(&mut self.text, inputs, results);
        self.text.push('\n');
        if self.text.len() >= PIECE {
            self.out.write_str(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }

    fn region(&mut self, blocks: &[Block], depth: usize) -> fmt::Result {
        let ir = self.ir;
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for &block in blocks {
            for successor in ir.arenas[block].last.map_or(&[][..], |last| ir.successors(last)) {
                predecessors[self.blocks[successor.index()] as usize].push(block);
            }
        }
        self.text.push_str("{\n");
        for (position, (&block, predecessors)) in blocks.iter().zip(predecessors).enumerate() {
            if position > 0 || ir.arguments(block).len() > 0 || ir.arenas[block].first.is_none() {
                self.indent(depth);
                self.block_header(block)?;
                if position > 0 {
                    self.predecessors(&predecessors)?;
                }
                self.text.push('\n');
            }
            ir.ops_in(block).try_for_each(|op| self.op(op, depth + 1))?;
        }
        self.indent(depth);
        self.text.write_char('}')
    }

    fn block_header(&mut self, block: Block) -> fmt::Result {
        let arguments: Vec<_> = self.ir.arguments(block).collect();
        self.label(block)?;
        self.bracketed(["(", ")"], &arguments, |printer, &argument| {
            printer.value(argument)?;
            write!(printer.text, ": {}", printer.ir.type_text(printer.ir.arenas[argument].ty))
        })?;
        self.text.write_char(':')
    }

    fn predecessors(&mut self, blocks: &[Block]) -> fmt::Result {
        match blocks.len() {
            0 => self.text.push_str("  // no predecessors"),
            1 => self.text.push_str("  // pred: "),
            count => write!(self.text, "  // {count} preds: ")?,
        }
        self.list(blocks.iter().copied(), Self::label)
    }

    fn label(&mut self, block: Block) -> fmt::Result {
        write!(self.text, "^bb{}", self.blocks[block.index()])
    }

    fn value(&mut self, value: Value) -> fmt::Result {
        let data = &self.ir.arenas[value];
        let is_entry_argument = data.block.is_some_and(|at| self.blocks[at.index()] == 0);
        self.text.push_str(if is_entry_argument { "%arg" } else { "%" });
        write!(self.text, "{}", self.values[value.index()])?;
        match data.op.map(|op| self.ir.arenas[op].results).filter(|results| results.count > 1) {
            Some(results) => write!(self.text, "#{}", value.index() - results.start as usize),
            None => Ok(()),
        }
    }

    fn list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        items.enumerate().try_for_each(|(index, item)| {
            self.text.push_str(if index == 0 { "" } else { ", " });
            print(self, item)
        })
    }

    /// A list in brackets, or nothing if it is empty.
    fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: &[T],
        print: impl FnMut(&mut Self, &T) -> fmt::Result,
    ) -> fmt::Result {
        if items.is_empty() {
            return Ok(());
        }
        self.text.push_str(open);
        self.list(items.iter(), print)?;
        self.text.write_str(close)
    }

    fn indent(&mut self, depth: usize) {
        self.text.extend(std::iter::repeat_n("  ", depth));
    }
}
