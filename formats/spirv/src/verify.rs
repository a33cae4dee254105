//! The verifier: ids, result types and the ends of blocks.

use core::fmt::Display;

use opcodec::reflect::Reflect;
use opcodec::schema::Role;
use opcodec::verify::{Problem, Problems};
use opcodec::{Error, Instruction, Slot, Words32};

use crate::check::{Progress, possible_results};
use crate::id_table::IdTable;
use crate::{Id, Module, Op};

/// What an id's word in the table says of it. An undefined id has 0.
const VALUE: u32 = 1;
const TYPE: u32 = 2;
/// Plus the number of its function.
const LABEL: u32 = 3;

impl Module<'_> {
    /// Checks that each id is below the bound and is defined once, that each result type is a type
    /// declared before it, that each branch goes to a label of its function, and that each block and
    /// function ends. It needs the feature `verify`.
    ///
    /// An id counts as defined if it stands where an unknown instruction could have its result.
    ///
    /// ```
    /// use opcodec_spirv::{Module, ModuleWriter, Op, Version};
    ///
    /// let mut writer = ModuleWriter::new(Version::new(1, 0));
    /// let (result_type, result) = (writer.fresh_id(), writer.fresh_id());
    /// writer.push(&Op::Undef { result_type, result })?;
    /// assert_eq!(
    ///     Module::new(&writer.finish())?.verify().unwrap_err().to_string(),
    ///     "at word 5 (byte 0x14): OpUndef, operand `result_type`: %1 is not defined",
    /// );
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// What is wrong. If an instruction does not decode, that is all.
    pub fn verify(&self) -> Result<(), Problems> {
        let mut verifier = Verifier { bound: self.header().bound, ..Verifier::default() };
        let mut progress = Progress::default();
        self.for_each_placed(|op, at| {
            progress.see(op.opcode());
            if let Op::Capability { capability } = *op {
                progress.see_capability(capability);
            }
            verifier.define(op, at);
        })?;
        verifier.function = 0;
        let end = self.for_each_placed(|op, at| {
            verifier.check_nesting(op, at);
            verifier.check_uses(op, at);
        })?;
        if let Some(problem) = progress.early_end(end) {
            verifier.problems.add(problem);
        }
        verifier.problems.into_result()
    }

    /// Says where the module ends.
    fn for_each_placed(&self, mut see: impl FnMut(&Op<'_>, u64)) -> Result<u64, Error> {
        let mut code = self.instructions();
        loop {
            let at = code.position();
            let Some(op) = code.next().transpose()? else { return Ok(at) };
            see(&op, at);
        }
    }
}

#[derive(Default)]
struct Verifier {
    problems: Problems,
    bound: u32,
    ids: IdTable,
    /// Not 0 for the ids that an unknown instruction could define.
    perhaps_defined: IdTable,
    /// Not 0 for the types, and forward pointers, that have come by.
    declared: IdTable,
    /// How many functions have begun.
    function: u32,
    in_function: bool,
    open_block: Option<Id>,
}

impl Verifier {
    fn define(&mut self, op: &Op<'_>, at: u64) {
        if let Op::Unknown { operands, .. } = *op {
            possible_results(operands).for_each(|id| self.perhaps_defined.set(id, 1));
        }
        self.function += u32::from(matches!(op, Op::Function { .. }));
        let word = match op {
            Op::Label { .. } => LABEL + self.function,
            _ if op.variant().name.starts_with("OpType") => TYPE,
            _ => VALUE,
        };
        for_each_id(op, |slot, id| match slot.role {
            Some(Role::Def) if self.ids.get(id) == 0 => self.ids.set(id, word),
            Some(Role::Def) => self.blame(op, at, slot, id, "is defined twice"),
            _ => {}
        });
    }

    fn check_uses(&mut self, op: &Op<'_>, at: u64) {
        if let Op::TypeForwardPointer { pointer_type, .. } = *op {
            self.declared.set(pointer_type, 1);
        }
        for_each_id(op, |slot, id| {
            if id.0 >= self.bound {
                let bound = self.bound;
                self.blame(op, at, slot, id, format_args!("is not below the bound, {bound}"));
            } else if let Some(fault) = self.fault_of(id, slot.role) {
                self.blame(op, at, slot, id, fault);
            }
        });
    }

    fn fault_of(&mut self, id: Id, role: Option<Role>) -> Option<&'static str> {
        match (role?, self.ids.get(id)) {
            _ if id.0 == 0 => Some("is no id"),
            (_, 0) => (self.perhaps_defined.get(id) == 0).then_some("is not defined"),
            (Role::Def, TYPE) => {
                self.declared.set(id, 1);
                None
            }
            (Role::Type, TYPE) if self.declared.get(id) == 0 => Some("is declared only later"),
            (Role::Type, word) if word != TYPE => Some("is no type"),
            (Role::Target, VALUE | TYPE) => Some("is no label"),
            (Role::Target, word) if word != LABEL + self.function => Some("is in another function"),
            _ => None,
        }
    }

    fn check_nesting(&mut self, op: &Op<'_>, at: u64) {
        let mut complain = |message: &dyn Display| {
            self.problems.add(Problem::new::<Words32>(at, message).in_instruction(op.variant()));
        };
        if matches!(op, Op::Label { .. } | Op::Function { .. } | Op::FunctionEnd)
            && let Some(block) = self.open_block.take()
        {
            complain(&format_args!("the block {block} before it has no terminator"));
        }
        match *op {
            Op::Function { .. } if self.in_function => {
                complain(&"the function before it has no end")
            }
            Op::Label { .. } | Op::FunctionEnd if !self.in_function => {
                complain(&"it is outside any function");
            }
            _ => {}
        }
        match *op {
            Op::Function { .. } => (self.function, self.in_function) = (self.function + 1, true),
            Op::FunctionEnd => self.in_function = false,
            Op::Label { result } => self.open_block = Some(result),
            Op::Unknown { .. } => self.open_block = None,
            _ if op.variant().terminator => self.open_block = None,
            _ => {}
        }
    }

    #[cold]
    fn blame(&mut self, op: &Op<'_>, at: u64, slot: Slot, id: Id, fault: impl Display) {
        let problem = Problem::new::<Words32>(at, format_args!("{id} {fault}"));
        self.problems.add(problem.in_instruction(op.variant()).in_operand(slot.field));
    }
}

/// Only ids have roles. With a `dyn` closure, the walk over all the variants is compiled once.
pub(crate) fn for_each_id(op: &Op<'_>, mut see: impl FnMut(Slot, Id)) {
    let see: &mut dyn FnMut(Slot, i128) = &mut |slot, number| {
        if slot.role.is_some() {
            see(slot, Id(number as u32));
        }
    };
    op.for_each_number(see);
}
