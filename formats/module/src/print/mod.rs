//! LLVM's assembly.

mod attribute_values;
mod attributes;
mod calls;
mod constants;
mod function;
mod globals;
mod instructions;
mod intrinsics;
mod keywords;
mod metadata;
mod numbers;
mod out;
mod predecessors;
mod printer;
mod raise;
mod structs;
mod turns;
mod types;
mod values;

use std::borrow::Cow;
use std::cell::Cell;
use std::{fmt, io};

use crate::error::Error;
use crate::{GlobalId, InstructionId, Module, Value};
use out::Sink;
use printer::{Printer, State};

/// A module as the assembly of LLVM 22, whole or in parts. It needs the feature `text`.
///
/// ```
/// use opcodec_module::{BinaryOpcode, Module, Op, TypeId, Value};
///
/// let mut module = Module::new();
/// let ty = module.types.function(TypeId::I32, &[TypeId::I32]);
/// let square = module.add_function("square", ty);
/// let mut code = module.build(square)?;
/// let product = code.binary(BinaryOpcode::Mul, Value::Argument(0), Value::Argument(0))?;
/// code.add(Op::Return, &[product])?;
/// drop(code);
///
/// let assembly = module.assembly();
/// let text = "define i32 @square(i32 %0) {\n  %2 = mul i32 %0, %0\n  ret i32 %2\n}\n";
/// assert_eq!(assembly.global(square).to_string(), text);
/// assert!(module.to_string().ends_with(text));
///
/// let first = module[square].body().unwrap().instructions().next().unwrap();
/// assert_eq!(assembly.instruction(square, first).to_string(), "%2 = mul i32 %0, %0");
/// assert_eq!(assembly.operand(square, product).to_string(), "%2");
///
/// let mut file = Vec::new();
/// assembly.write_to(&mut file)?;
/// assert_eq!(file, module.to_string().as_bytes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The text is ASCII. It stops at a type or constant that is nested more than 256 deep, and where
/// it has grown past 256 MiB plus 256 bytes for each part of the module. The methods that write
/// fail then, and what is displayed ends in `<error: ...>`.
pub struct Assembly<'m> {
    module: Cow<'m, Module>,
    lists: attributes::SortedLists,
    /// What raising the module has left out, or why it failed.
    remarks: Vec<String>,
    /// The numbers of the whole module, kept from one part to the next.
    numbered: Cell<Option<Box<State>>>,
}

impl Module {
    /// The module as LLVM's assembly. If it has something that LLVM 22 lacks, this makes a copy
    /// with today's forms.
    pub fn assembly(&self) -> Assembly<'_> {
        let (module, remarks) = raise::for_assembly(self);
        let lists = attributes::SortedLists::of(&module);
        Assembly { module, lists, remarks, numbered: Cell::new(None) }
    }
}

impl Assembly<'_> {
    /// The module that is shown. In a copy, the ids of the original still hold, but some of its
    /// instructions may have been replaced.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Writes the whole module, piece by piece. `out` needs no buffer. For a large module, a second
    /// thread prints some of the pieces.
    ///
    /// # Errors
    ///
    /// Those of `out`, or an [`Error`] inside an [`io::Error`] if the text passes a limit.
    pub fn write_to(&self, out: impl io::Write) -> io::Result<()> {
        write(out, |sink| self.whole(sink))
    }

    /// Writes what [`global`](Self::global) displays.
    ///
    /// # Errors
    ///
    /// As [`write_to`](Self::write_to).
    pub fn write_global_to(&self, id: GlobalId, out: impl io::Write) -> io::Result<()> {
        write(out, |sink| self.part(sink, |printer| printer.global(id)))
    }

    /// One function, variable, alias or ifunc, with the lines that it has in the whole text.
    pub fn global(&self, id: GlobalId) -> impl fmt::Display {
        fmt::from_fn(move |f| display(f, |sink| self.part(sink, |printer| printer.global(id))))
    }

    /// One instruction of a function, with no indent and no line break after it.
    pub fn instruction(&self, function: GlobalId, id: InstructionId) -> impl fmt::Display {
        self.local(function, move |printer| printer.instruction(id))
    }

    /// A value or block as an operand in a function, without its type.
    pub fn operand(&self, function: GlobalId, value: Value) -> impl fmt::Display {
        self.local(function, move |printer| printer.value(value))
    }

    fn local(&self, function: GlobalId, print: impl Fn(&mut Printer<'_>)) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let inside = |printer: &mut Printer<'_>| {
                printer.enter(function);
                print(printer);
            };
            display(f, |sink| self.part(sink, inside))
        })
    }

    fn whole(&self, sink: &mut Sink<'_>) -> Result<(), Error> {
        turns::print(&self.module, &self.lists, &self.remarks, sink)
    }

    fn part(&self, sink: &mut Sink<'_>, print: impl Fn(&mut Printer<'_>)) -> Result<(), Error> {
        let mut state = self.numbered.take().unwrap_or_else(|| Box::new(self.number().0));
        let mut printer = Printer::new(&self.module, &self.lists, *state, sink);
        print(&mut printer);
        let outcome;
        (*state, outcome) = printer.finish();
        self.numbered.set(Some(state));
        outcome
    }

    /// Fails if all the globals together pass a limit.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (state, outcome) = self.number();
        self.numbered.set(Some(Box::new(state)));
        outcome
    }

    /// Metadata and attributes get their numbers as they are printed.
    fn number(&self) -> (State, Result<(), Error>) {
        let mut discard = |_: &[u8]| true;
        let state = State::new(&self.module, structs::Structs::for_references(&self.module));
        let mut printer = Printer::new(&self.module, &self.lists, state, &mut discard);
        printer.globals(&globals::by_kind(&self.module).concat());
        printer.finish()
    }
}

fn write(
    mut out: impl io::Write,
    print: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>,
) -> io::Result<()> {
    let mut written = Ok(());
    let printed = print(&mut |bytes| {
        written = out.write_all(bytes);
        written.is_ok()
    });
    written.and(printed.map_err(io::Error::other))
}

/// `to_string` panics on an error that is not the formatter's own, so a limit shows in the text.
fn display(
    f: &mut fmt::Formatter<'_>,
    print: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>,
) -> fmt::Result {
    let mut written = Ok(());
    let printed = print(&mut |bytes| {
        written = f.write_str(&String::from_utf8_lossy(bytes));
        written.is_ok()
    });
    written.and_then(|()| printed.or_else(|error| write!(f, "<error: {error}>")))
}

impl fmt::Display for Assembly<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |sink| self.whole(sink))
    }
}

impl fmt::Debug for Assembly<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assembly").field("module", &self.module).finish_non_exhaustive()
    }
}

/// As its [`assembly`](Module::assembly).
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.assembly().fmt(f)
    }
}
