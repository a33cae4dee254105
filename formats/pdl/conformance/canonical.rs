//! A listing that does not depend on which slots and stores a generator chose.

use std::collections::HashMap;
use std::convert::Infallible;

use opcodec::schema::{Field, Role, Schema};
use opcodec::{AnyTarget, Instruction, OperandVisitor, Scalar, Value};
use opcodec_pdl::bytecode::{Op, Store};
use opcodec_pdl::{Parts, Program};

/// What each slot holds, and each store by the name of its kind of range.
type Writers = HashMap<(&'static str, u64), String>;

/// Constants by value, natives by name, and each slot named after the instruction that wrote it.
/// Addresses stay as they are, since they must agree too.
pub(crate) fn listing(program: &Program) -> Vec<String> {
    let parts = program.parts();
    let mut lines: Vec<_> =
        parts.constants.iter().map(|constant| format!("{constant:?}")).collect();
    lines.extend(parts.patterns.iter().map(|pattern| format!("{pattern:?}")));
    list_code(parts, program.matcher(), &mut lines);
    list_code(parts, program.rewriters(), &mut lines);
    lines
}

fn list_code<'a>(
    parts: &Parts,
    code: impl Iterator<Item = (u32, Op<'a>)>,
    lines: &mut Vec<String>,
) {
    let (mut ahead, mut falling) = (HashMap::<u64, Writers>::new(), None);
    for (address, op) in code {
        let writers = ahead.remove(&address.into()).or(falling).unwrap_or_default();
        let (written, targets, text) = Default::default();
        let mut line =
            Line { parts, op, address, writers, written, targets, text, role: None, of: "" };
        let Ok(()) = op.visit(&mut line);
        line.writers.extend(line.written);
        for target in line.targets {
            ahead.entry(target).or_insert_with(|| line.writers.clone());
        }
        falling = (!op.variant().terminator).then_some(line.writers);
        lines.push(format!("{address}:{}", line.text));
    }
}

struct Line<'a> {
    parts: &'a Parts,
    op: Op<'a>,
    address: u32,
    writers: Writers,
    written: Vec<((&'static str, u64), String)>,
    targets: Vec<u64>,
    text: String,
    /// The role and the type of the number that comes next.
    role: Option<Role>,
    of: &'static str,
}

impl Line<'_> {
    fn name(&mut self, number: u64) -> String {
        let (index, slots) = (number as usize, usize::from(self.parts.memory.values));
        match (std::mem::take(&mut self.of), self.role) {
            ("Mem", Some(Role::Def)) => self.write("slot", number),
            ("Mem", _) if index >= slots => format!("{:?}", self.parts.constants[index - slots]),
            ("Mem", _) => {
                self.writers.get(&("slot", number)).cloned().unwrap_or(format!("argument{number}"))
            }
            ("Store", _) if number == u64::from(Store::NONE.0) => "single".into(),
            ("Store", _) => match self.op {
                Op::GetUsers { .. } => self.write("ops", number),
                Op::ForEach { .. } => self.writers[&("ops", number)].clone(),
                _ => "store".into(),
            },
            ("ConstraintId", _) => self.parts.constraints[index].clone(),
            ("RewriteId", _) => self.parts.rewrites[index].clone(),
            _ => number.to_string(),
        }
    }

    fn write(&mut self, place: &'static str, number: u64) -> String {
        let name = format!("%{}.{}", self.address, self.written.len());
        self.written.push(((place, number), name.clone()));
        name
    }
}

impl OperandVisitor for Line<'_> {
    type Error = Infallible;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Infallible> {
        let word = match scalar {
            Scalar::Unsigned(number) => self.name(number),
            other => format!("{other:?}"),
        };
        self.text += &format!(" {word}");
        Ok(())
    }

    fn target(&mut self, target: AnyTarget) -> Result<(), Infallible> {
        self.targets.push(target.number().unwrap() as u64);
        self.text += &format!(" {target}");
        Ok(())
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> Result<(), Infallible> {
        self.of = schema.name;
        self.text += &format!(" {}", schema.variants[index].name);
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Infallible> {
        let outer = self.role;
        self.role = field.role().or(outer);
        let Ok(()) = value.visit(self);
        self.role = outer;
        Ok(())
    }
}
