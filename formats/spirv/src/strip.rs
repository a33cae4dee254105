//! Removing debug information.

use alloc::vec::Vec;
use core::ops::Range;

use opcodec::schema::Role;
use opcodec::verify::Problems;
use opcodec::{Error, Str, Value};

use crate::definitions::set_named;
use crate::ext::ExtInstCode;
use crate::header::{HEADER_WORDS, swap_words};
use crate::id_table::IdTable;
use crate::verify::for_each_id;
use crate::{Id, Module, Op};

/// The extension that allows the sets whose names start with `NonSemantic.`.
const NON_SEMANTIC: usize = 0;
/// The extension that has `OpExtInstWithForwardRefsKHR`.
const FORWARD_REFERENCES: usize = 1;
const EXTENSIONS: [&[u8]; 2] =
    [b"SPV_KHR_non_semantic_info", b"SPV_KHR_relaxed_extended_instruction"];

impl Module<'_> {
    /// The module's bytes without its debug information. It needs the feature `verify`.
    ///
    /// Sources, names and lines go. So do strings, the instructions and imports of the debug sets,
    /// and the extensions that only they need, unless an instruction that stays uses them. An
    /// instruction that the grammar lacks stays, and each of its words counts as an id that it uses.
    /// The header and all ids are unchanged.
    ///
    /// ```
    /// use opcodec_spirv::kinds::{AddressingModel, MemoryModel};
    /// use opcodec_spirv::{Module, ModuleWriter, Op, Version};
    ///
    /// let mut writer = ModuleWriter::new(Version::new(1, 0));
    /// let (addressing_model, memory_model) = (AddressingModel::Logical, MemoryModel::Simple);
    /// let void = writer.fresh_id();
    /// writer.push(&Op::MemoryModel { addressing_model, memory_model })?;
    /// writer.push(&Op::Name { target: void, name: "void".into() })?;
    /// writer.push(&Op::TypeVoid { result: void })?;
    ///
    /// let stripped = Module::new(&writer.finish())?.strip_debug_info()?;
    /// assert_eq!(Module::new(&stripped)?.instructions().count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check).
    pub fn strip_debug_info(&self) -> Result<Vec<u8>, Problems> {
        self.check(false)?;
        let words = self.words();
        let mut survey = Survey::of(self)?;
        survey.keep_what_is_used();
        survey.keep_needed_extensions();

        let mut bytes = Vec::with_capacity(words.as_flattened().len());
        let mut next = 0;
        for candidate in survey.candidates.iter().filter(|it| !it.stays) {
            bytes.extend_from_slice(words[next..candidate.words.start].as_flattened());
            next = candidate.words.end;
        }
        bytes.extend_from_slice(words[next..].as_flattened());
        if self.header().big_endian {
            swap_words(&mut bytes);
        }
        Ok(bytes)
    }
}

fn is_debug_set(name: Str<'_>) -> bool {
    use ExtInstCode::{DebugInfo, OpenClDebugInfo, ShaderDebugInfo};
    // LLVM's translator has its own name for OpenCL's set.
    matches!(set_named(name), Some(DebugInfo | OpenClDebugInfo | ShaderDebugInfo))
        || name.as_bytes() == b"SPIRV.debug"
}

/// An instruction that goes, unless something needs it.
struct Candidate {
    words: Range<usize>,
    /// Its part of [`Survey::operands`].
    operands: Range<usize>,
    /// The index of the one of [`EXTENSIONS`] that it needs.
    needs: Option<usize>,
    stays: bool,
}

#[derive(Default)]
struct Survey {
    /// In the order of the module.
    candidates: Vec<Candidate>,
    /// The ids that the candidates use.
    operands: Vec<Id>,
    /// For a candidate's result, one more than its index.
    results: IdTable,
    /// The ids that are used by what stays.
    used: Vec<Id>,
    /// The index of each candidate that declares one of [`EXTENSIONS`], and of that extension.
    declarations: Vec<(usize, usize)>,
    /// For each of [`EXTENSIONS`], whether an instruction that is no candidate needs it.
    is_needed: [bool; EXTENSIONS.len()],
}

impl Survey {
    fn of(module: &Module<'_>) -> Result<Self, Error> {
        let mut survey = Self::default();
        let mut code = module.instructions();
        let mut start = HEADER_WORDS;
        while let Some(op) = code.next().transpose()? {
            let end = code.position() as usize;
            survey.see(&op, start..end, module.words());
            start = end;
        }
        Ok(survey)
    }

    fn see(&mut self, op: &Op<'_>, place: Range<usize>, words: &[[u8; 4]]) {
        let needs = match *op {
            Op::ExtInstImport { name, .. } if name.as_bytes().starts_with(b"NonSemantic.") => {
                Some(NON_SEMANTIC)
            }
            Op::ExtInstWithForwardRefsKHR { .. } => Some(FORWARD_REFERENCES),
            _ => None,
        };
        let first = self.operands.len();
        match *op {
            Op::Source { .. } | Op::SourceContinued { .. } | Op::SourceExtension { .. } => {}
            Op::Name { .. } | Op::MemberName { .. } | Op::ModuleProcessed { .. } => {}
            Op::Line { .. } | Op::NoLine => {}
            Op::String { result, .. } => self.define(result),
            Op::ExtInstImport { result, name } if is_debug_set(name) => self.define(result),
            Op::ExtInst { result, set, .. } | Op::ExtInstWithForwardRefsKHR { result, set, .. }
                if self.results.get(set) != 0 =>
            {
                self.define(result);
                add_uses(op, &words[place.clone()], &mut self.operands);
            }
            Op::Extension { name } => {
                let known = EXTENSIONS.iter().position(|&it| it == name.as_bytes());
                let Some(extension) = known else { return };
                self.declarations.push((self.candidates.len(), extension));
            }
            _ => {
                needs.into_iter().for_each(|extension| self.is_needed[extension] = true);
                return add_uses(op, &words[place], &mut self.used);
            }
        }
        let operands = first..self.operands.len();
        self.candidates.push(Candidate { words: place, operands, needs, stays: false });
    }

    /// Notes the result of the candidate that comes next.
    fn define(&mut self, result: Id) {
        self.results.set(result, self.candidates.len() as u32 + 1);
    }

    fn keep_what_is_used(&mut self) {
        while let Some(id) = self.used.pop() {
            let Some(index) = self.results.get(id).checked_sub(1) else { continue };
            let candidate = &mut self.candidates[index as usize];
            if !core::mem::replace(&mut candidate.stays, true) {
                self.used.extend(&self.operands[candidate.operands.clone()]);
            }
        }
    }

    /// An extension goes only if debug information needed it, and nothing that stays does.
    fn keep_needed_extensions(&mut self) {
        let mut was_for_debugging = [false; EXTENSIONS.len()];
        for candidate in &self.candidates {
            let Some(extension) = candidate.needs else { continue };
            was_for_debugging[extension] = true;
            self.is_needed[extension] |= candidate.stays;
        }
        for &(index, extension) in &self.declarations {
            self.candidates[index].stays =
                self.is_needed[extension] || !was_for_debugging[extension];
        }
    }
}

fn add_uses(op: &Op<'_>, words: &[[u8; 4]], uses: &mut Vec<Id>) {
    // The number of an extended instruction is no id, even if its set is not known.
    let number =
        matches!(op, Op::ExtInst { .. } | Op::ExtInstWithForwardRefsKHR { .. }).then_some(4);
    if op.has_unknown() {
        let operands = words.iter().enumerate().skip(1).filter(|&(at, _)| Some(at) != number);
        return uses.extend(operands.map(|(_, &word)| Id(u32::from_le_bytes(word))));
    }
    for_each_id(op, |slot, id| uses.extend((slot.role != Some(Role::Def)).then_some(id)));
}
