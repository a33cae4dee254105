//! Whether a module is all there. No header gives its length, so one that is cut between two
//! instructions still decodes.

use alloc::vec::Vec;

use opcodec::verify::{Problem, Problems};
use opcodec::{List, Str, Words32};

use crate::id_table::IdTable;
use crate::kinds::{Capability, Decoration, ExecutionModel, FunctionControl, StorageClass};
use crate::{Id, Module, OpCode, OpVisitor};

impl Module<'_> {
    /// Decodes every instruction, checks that the module is not cut short, and gives the number of
    /// instructions. `strict` refuses what the grammar lacks. It needs the feature `verify`.
    ///
    /// ```
    /// use opcodec_spirv::{Module, ModuleWriter, Version};
    ///
    /// let header = ModuleWriter::new(Version::new(1, 0)).finish();
    /// assert_eq!(
    ///     Module::new(&header)?.check(false).unwrap_err().to_string(),
    ///     "at word 5 (byte 0x14): the module ends before its OpMemoryModel",
    /// );
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an instruction does not decode, or the module ends before its entry points, among its names
    /// and decorations, inside a function, or before it defines what it calls, links or enters at.
    pub fn check(&self, strict: bool) -> Result<u64, Problems> {
        let mut code = if strict { self.instructions().strict() } else { self.instructions() };
        let defined = IdTable::for_ids(self.expected_ids());
        let mut checker = Checker { progress: Progress::default(), named: Vec::new(), defined };
        let mut count = 0;
        while let Some(outcome) = code.dispatch(&mut checker) {
            outcome?;
            count += 1;
        }
        let mut problems = Problems::default();
        if let Some(problem) = checker.early_end(code.position()) {
            problems.add(problem);
        }
        problems.into_result().map(|()| count)
    }
}

/// How far a module has come.
#[derive(Default)]
pub(crate) struct Progress {
    part: Part,
    needs_no_entry_point: bool,
}

#[derive(Default, PartialEq)]
enum Part {
    #[default]
    Preamble,
    MemoryModel,
    /// Names and decorations, which come before what they describe.
    Annotations,
    Globals,
    Function,
}

impl Progress {
    #[inline(always)]
    pub(crate) fn see(&mut self, opcode: Option<OpCode>) {
        use OpCode::*;
        self.part = match opcode {
            Some(Function | GraphARM) => Part::Function,
            Some(FunctionEnd | GraphEndARM) => Part::Globals,
            _ if self.part == Part::Function => return,
            Some(Name | MemberName | Decorate | MemberDecorate) => Part::Annotations,
            Some(Capability | Extension | ExtInstImport) => return,
            Some(MemoryModel) => Part::MemoryModel,
            _ => Part::Globals,
        };
    }

    pub(crate) fn see_capability(&mut self, capability: Capability) {
        self.needs_no_entry_point |= capability == Capability::Linkage;
    }

    /// The problem, if no module can end here, at `end`.
    pub(crate) fn early_end(&self, end: u64) -> Option<Problem> {
        let message = match self.part {
            Part::Preamble => "the module ends before its OpMemoryModel",
            Part::MemoryModel if !self.needs_no_entry_point => {
                "the module ends before its entry points"
            }
            Part::Annotations => "the module ends before the ids that it describes",
            Part::Function => "the module ends inside a function",
            Part::MemoryModel | Part::Globals => return None,
        };
        Some(Problem::new::<Words32>(end, message))
    }
}

/// The ids that an unknown instruction could define. A result is the first operand, or follows its type.
pub(crate) fn possible_results(operands: List<'_, u32>) -> impl Iterator<Item = Id> {
    operands.iter().take(2).map(Id)
}

struct Checker {
    progress: Progress,
    /// The functions and variables that were named, perhaps before their definitions.
    named: Vec<Id>,
    /// 1 for each id that is defined.
    defined: IdTable,
}

impl Checker {
    fn early_end(&self, end: u64) -> Option<Problem> {
        self.progress.early_end(end).or_else(|| {
            let id = self.named.iter().find(|&&id| self.defined.get(id) == 0)?;
            Some(Problem::new::<Words32>(
                end,
                format_args!("the module ends before it defines {id}"),
            ))
        })
    }

    #[inline(always)]
    fn names(&mut self, opcode: OpCode, id: Id) {
        self.named.push(id);
        self.progress.see(Some(opcode));
    }

    #[inline(always)]
    fn defines(&mut self, opcode: OpCode, id: Id) {
        self.defined.set(id, 1);
        self.progress.see(Some(opcode));
    }
}

impl<'a> OpVisitor<'a> for Checker {
    type Output = ();

    #[inline(always)]
    fn otherwise(&mut self, opcode: Option<OpCode>) {
        self.progress.see(opcode);
    }

    fn visit_capability(&mut self, capability: Capability) {
        self.progress.see_capability(capability);
    }

    fn visit_entry_point(&mut self, _: ExecutionModel, id: Id, _: Str<'a>, _: List<'a, Id>) {
        self.names(OpCode::EntryPoint, id);
    }

    fn visit_function_call(&mut self, _: Id, _: Id, function: Id, _: List<'a, Id>) {
        self.names(OpCode::FunctionCall, function);
    }

    fn visit_decorate(&mut self, target: Id, decoration: Decoration<'a>) {
        match decoration {
            Decoration::LinkageAttributes { .. } => self.names(OpCode::Decorate, target),
            _ => self.otherwise(Some(OpCode::Decorate)),
        }
    }

    fn visit_function(&mut self, _: Id, result: Id, _: FunctionControl, _: Id) {
        self.defines(OpCode::Function, result);
    }

    fn visit_variable(&mut self, _: Id, result: Id, _: StorageClass, _: Option<Id>) {
        self.defines(OpCode::Variable, result);
    }

    fn visit_untyped_variable_khr(
        &mut self,
        _: Id,
        result: Id,
        _: StorageClass,
        _: Option<Id>,
        _: Option<Id>,
    ) {
        self.defines(OpCode::UntypedVariableKHR, result);
    }

    fn visit_decoration_group(&mut self, result: Id) {
        self.defines(OpCode::DecorationGroup, result);
    }

    fn visit_unknown(&mut self, _: u16, operands: List<'a, u32>) {
        possible_results(operands).for_each(|id| self.defined.set(id, 1));
        self.otherwise(None);
    }
}
