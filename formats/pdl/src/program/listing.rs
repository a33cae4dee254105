//! A program as text: its tables, then its code.

use std::fmt::{self, Write};

use super::{Constant, Memory, Parts, Program};
use crate::syntax::quoted;

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { version, memory, constants, constraints, rewrites, .. } = &self.parts;
        let Memory { values, op_ranges, type_ranges, value_ranges, loop_levels } = memory;
        writeln!(f, "; PDL bytecode of LLVM {}", *version as u32)?;
        write!(f, "; slots: {values}, op ranges: {op_ranges}, type ranges: {type_ranges}, ")?;
        writeln!(f, "value ranges: {value_ranges}, loop levels: {loop_levels}")?;
        for (index, constant) in (usize::from(*values)..).zip(constants) {
            match constant {
                Constant::Attribute(text) => writeln!(f, "; m{index} = attribute {}", inert(text)),
                Constant::Type(text) => writeln!(f, "; m{index} = type {}", inert(text)),
                Constant::OperationName(name) => {
                    writeln!(f, "; m{index} = op {}", quoted(name.as_bytes()))
                }
            }?;
        }
        for (table, names) in [("constraint", constraints), ("rewrite", rewrites)] {
            for (index, name) in names.iter().enumerate() {
                writeln!(f, "; {table} {index} = {}", quoted(name.as_bytes()))?;
            }
        }
        self.list_patterns(f)?;
        writeln!(f, "\nmatcher:")?;
        self.matcher().try_for_each(|(address, op)| writeln!(f, "{address:6}  {op}"))?;
        writeln!(f, "\nrewriters:")?;
        self.rewriters().try_for_each(|(address, op)| writeln!(f, "{address:6}  {op}"))
    }
}

impl Program {
    fn list_patterns(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, pattern) in self.parts.patterns.iter().enumerate() {
            let (name, address) = (quoted(pattern.rewriter.as_bytes()), pattern.rewriter_address);
            write!(
                f,
                "; pattern {index}: benefit {}, rewriter {name} at {address}",
                pattern.benefit
            )?;
            pattern
                .root
                .iter()
                .try_for_each(|root| write!(f, ", root {}", quoted(root.as_bytes())))?;
            for name in &pattern.generated_ops {
                write!(f, ", creates {}", quoted(name.as_bytes()))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// Text with no character that would end the line, or that a terminal would act on.
fn inert(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| {
            if c.is_control() { write!(f, "{}", c.escape_default()) } else { f.write_char(c) }
        })
    })
}
