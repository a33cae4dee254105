//! Any value as one line of text.

use core::borrow::Borrow;
use core::fmt::{self, Display, Formatter};

use super::{OperandVisitor, Scalar, Value, flags_of, unknown_bits, variant_at};
use crate::schema::{Class, Field, Kind, Role, Schema, Syntax};
use crate::target::AnyTarget;

pub(super) fn print<T: Value>(value: &T, out: &mut Formatter<'_>) -> fmt::Result {
    let syntax = match T::KIND {
        Kind::Derived(&Schema { class: Class::Instructions(syntax), .. }) => syntax,
        _ => Syntax::Commas,
    };
    let mut printer = Printer { out, syntax, pending: "", sorting: true, pass: Pass::All };
    if syntax == Syntax::Assignment {
        printer.pass = Pass::Definitions;
        value.visit(&mut printer)?;
        if !printer.pending.is_empty() {
            printer.pending = " = ";
        }
        printer.pass = Pass::Others;
    }
    value.visit(&mut printer)
}

/// Which operands are printed.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    All,
    Definitions,
    Others,
}

const OPEN: &str = "(";

struct Printer<'p, 'f> {
    out: &'p mut Formatter<'f>,
    syntax: Syntax,
    /// What goes before the next token, if there is one. An absent operand so leaves no trace.
    pending: &'static str,
    /// Whether the walk is among the instruction's operands, and not inside one.
    sorting: bool,
    pass: Pass,
}

impl Printer<'_, '_> {
    /// Whether the walk is looking for definitions, and prints nothing until it finds one.
    fn is_searching(&self) -> bool {
        self.sorting && self.pass == Pass::Definitions
    }

    fn separator(&self) -> &'static str {
        match self.syntax {
            Syntax::Commas => ", ",
            Syntax::Assignment => " ",
        }
    }

    fn before_parameters(&self) -> &'static str {
        match self.syntax {
            Syntax::Commas => OPEN,
            Syntax::Assignment => " ",
        }
    }

    fn token(&mut self, token: impl Display, then: &'static str) -> fmt::Result {
        let before = core::mem::replace(&mut self.pending, then);
        write!(self.out, "{before}{token}")
    }

    fn close(&mut self, bracket: &str) -> fmt::Result {
        self.pending = self.separator();
        self.out.write_str(bracket)
    }
}

impl OperandVisitor for Printer<'_, '_> {
    type Error = fmt::Error;

    fn scalar(&mut self, scalar: Scalar<'_>) -> fmt::Result {
        let then = self.separator();
        match scalar {
            Scalar::Bool(value) => self.token(value, then),
            Scalar::Unsigned(value) => self.token(value, then),
            Scalar::Signed(value) => self.token(value, then),
            Scalar::F32(value) => self.token(format_args!("{value:?}"), then),
            Scalar::F64(value) => self.token(format_args!("{value:?}"), then),
            Scalar::Text(text) => self.token(format_args!("{text:?}"), then),
            Scalar::Bytes(bytes) => self.token(format_args!("b\"{}\"", bytes.escape_ascii()), then),
        }
    }

    fn target(&mut self, target: AnyTarget) -> fmt::Result {
        self.token(target, self.separator())
    }

    fn enter(&mut self, schema: &'static Schema, index: usize) -> fmt::Result {
        let name = variant_at(schema, index).name;
        match schema.class {
            _ if schema.selected || self.is_searching() => Ok(()),
            Class::Instructions(_) => self.token(name, " "),
            Class::Enum => self.token(name, self.before_parameters()),
            Class::Mask | Class::Group { prefix: "" } => Ok(()),
            Class::Group { prefix } => self.token(prefix, ""),
        }
    }

    fn flags(&mut self, schema: &'static Schema, bits: u64) -> fmt::Result {
        for (flag, _) in flags_of(schema).filter(|(_, bit)| bits & bit != 0) {
            self.token(flag.name, "|")?;
        }
        match unknown_bits(schema, bits) {
            0 if bits == 0 => self.token("None", "")?,
            0 => {}
            unknown => self.token(format_args!("{unknown:#x}"), "")?,
        }
        self.pending = self.before_parameters();
        Ok(())
    }

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> fmt::Result {
        if self.pass == Pass::All || !self.sorting {
            return value.visit(self);
        }
        let is_definition = field.role() == Some(Role::Def);
        if !is_definition && is_spread(T::KIND) {
            return value.visit(self);
        }
        if is_definition == (self.pass == Pass::Definitions) {
            self.sorting = false;
            value.visit(self)?;
            self.sorting = true;
        }
        Ok(())
    }

    fn leave(&mut self, schema: &'static Schema) -> fmt::Result {
        match schema.class {
            _ if schema.selected || self.is_searching() => Ok(()),
            _ if self.syntax == Syntax::Assignment && !self.pending.is_empty() => Ok(()),
            Class::Enum | Class::Mask if self.pending != OPEN => self.close(")"),
            Class::Group { prefix: "" } => Ok(()),
            _ => self.close(""),
        }
    }

    fn list<T: Value>(
        &mut self,
        mut elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> fmt::Result {
        if self.syntax == Syntax::Assignment {
            return elements.try_for_each(|element| element.borrow().visit(self));
        }
        self.token("[", "")?;
        for element in elements {
            if has_several_operands(T::KIND) {
                self.token("(", "")?;
                element.borrow().visit(self)?;
                self.close(")")?;
            } else {
                element.borrow().visit(self)?;
            }
        }
        self.close("]")
    }

    fn own_text(&mut self, text: &dyn Display) -> Result<bool, fmt::Error> {
        if self.is_searching() {
            return Ok(true);
        }
        self.token(text, self.separator()).map(|()| true)
    }
}

/// Whether a value's fields count as operands of the instruction that holds it.
fn is_spread(kind: Kind) -> bool {
    let Kind::Derived(schema) = kind else { return false };
    matches!(schema.class, Class::Instructions(_) | Class::Group { prefix: "" })
}

/// Whether a value's own commas could be taken for those of the list around it.
fn has_several_operands(kind: Kind) -> bool {
    let Kind::Derived(schema) = kind else { return false };
    match schema.class {
        Class::Instructions(_) => true,
        Class::Group { .. } => variant_at(schema, 0).fields.len() > 1,
        Class::Enum | Class::Mask => false,
    }
}
