//! Removing debug information.

use crate::{Attachment, Body, GlobalId, InstructionId, Module, Name, Op, TypeId, Value};

/// The kinds of attachment whose nodes are debug information.
const DEBUG_KINDS: [&str; 3] = ["dbg", "heapallocsite", "DIAssignID"];

pub(crate) fn is_debug(name: &Name) -> bool {
    name.starts_with(b"llvm.dbg.")
}

impl Module {
    /// Removes the debug information of any release, as `opt -strip-debug` does, and tells how many
    /// locations, records, attachments, lists and globals that was.
    ///
    /// Hints on loops lose their locations and stay. The names of values and the module flags stay too.
    ///
    /// ```
    /// use opcodec_module::{Location, Module, Op, TypeId};
    ///
    /// let mut module = Module::new();
    /// let ty = module.types.function(TypeId::VOID, &[]);
    /// let function = module.add_function("f", ty);
    /// let mut code = module.build(function)?;
    /// code.location = Some(Location::default());
    /// code.add(Op::Return, &[])?;
    /// drop(code);
    ///
    /// assert_eq!(module.strip_debug_info(), 1);
    /// let body = module[function].body().unwrap();
    /// assert!(body.instructions().all(|id| body.location(id).is_none()));
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    pub fn strip_debug_info(&mut self) -> usize {
        // Coverage notes name their compile units.
        let is_debug_list = |name: &Name| is_debug(name) || *name == "llvm.gcov";
        let mut count = self.metadata.named.extract_if(.., |(name, _)| is_debug_list(name)).count();

        let kinds = self.kinds_named(&DEBUG_KINDS);
        let is_debug_attachment = |it: &Attachment| kinds.contains(&it.kind);
        let debug_globals = self.globals_where(|_, global| is_debug(&global.name));
        for global in &mut self.globals {
            count += global.attachments.extract_if(.., |it| is_debug_attachment(it)).count();
            let Some(body) = global.body_mut() else { continue };
            count += body.attachments.extract_if(.., |(_, it)| is_debug_attachment(it)).count();
            count += body.remove_locations();
            count += body.remove_where(|body, id| is_debug_instruction(body, id, &debug_globals));
        }
        self.strip_loop_locations();
        count + self.remove_unused(&debug_globals)
    }

    /// Removes those of `candidates`, which are sorted, that no other global needs. It counts them.
    fn remove_unused(&mut self, candidates: &[GlobalId]) -> usize {
        if candidates.is_empty() {
            return 0;
        }
        let others = self.globals_where(|id, _| candidates.binary_search(&id).is_err());
        let needed = self.needed_by(&others, |_| true);
        let unused: Vec<_> =
            candidates.iter().copied().filter(|&id| !needed.has(id.into())).collect();
        self.remove_with_mentions(&unused);
        unused.len()
    }
}

/// A debug record, or a call of one of the intrinsics that came before records.
fn is_debug_instruction(body: &Body, id: InstructionId, intrinsics: &[GlobalId]) -> bool {
    let (instruction, operands) = body.with_operands(id);
    match (instruction.op, operands) {
        (Op::Debug(_), _) => true,
        (op @ Op::Call(_), [Value::Global(callee), ..]) => {
            let can_go = instruction.ty == TypeId::VOID && !op.is_terminator();
            can_go && intrinsics.binary_search(callee).is_ok()
        }
        _ => false,
    }
}
