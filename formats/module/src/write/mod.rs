//! From a module to records.

mod abbrevs;
mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod numbering;
mod types;

use opcodec_bitcode::bitstream::{Choice, UNABBREVIATED};
use opcodec_bitcode::records::Record;
use opcodec_bitcode::{BlockKind, Dialect, Writer};

use crate::error::Result;
use crate::{Dropped, GlobalId, Module, legacy, upgrade};
pub(crate) use numbering::Numbering;

/// What a module is written for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// LLVM 22.
    Llvm22,
    /// LLVM 3.0.
    Llvm3_0,
    /// LLVM 3.0 in Android's wrapper, for this API level, from 14 up. The triple must be
    /// `armv7-none-linux-gnueabi` or `aarch64-none-linux-gnueabi`.
    Android(u32),
}

/// A file, and what was left out of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The bitcode.
    pub bytes: Vec<u8>,
    /// The hints that the module's own file had, or the module has, and this one lacks.
    pub dropped: Dropped,
}

impl Module {
    /// Writes the module for `target`. [`Module`] has an example.
    ///
    /// It trusts the types of the instructions, so [`check`](Self::check) a module after you have
    /// changed one in place.
    ///
    /// # Errors
    ///
    /// If the target has nothing that behaves as some part of the module, a block is not finished,
    /// something that was removed is still in use, or LLVM would rename or reject a global.
    pub fn write(&self, target: Target) -> Result<Written> {
        self.write_allowing(target, &[])
    }

    /// As [`write`](Self::write), but it also drops the attributes, module flags and metadata with
    /// these names. A refusal gives the name, and the flag of LLVM's tools that makes up for it.
    ///
    /// ```
    /// use opcodec_module::{Attribute, Module, Slot, Target, TypeId};
    ///
    /// let mut module = Module::new();
    /// let ty = module.types.function(TypeId::VOID, &[]);
    /// let function = module.add_function("f", ty);
    /// let freestanding = Attribute::Text("no-builtins".into(), None);
    /// module[function].attributes = module.attributes.add([(Slot::FUNCTION, freestanding)]);
    ///
    /// let refusal = module.write(Target::Llvm3_0).unwrap_err();
    /// assert!(refusal.to_string().contains("give opt -disable-simplify-libcalls"));
    /// module.write_allowing(Target::Llvm3_0, &["no-builtins"])?;
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write).
    pub fn write_allowing(&self, target: Target, allowed: &[&str]) -> Result<Written> {
        self.check_linkage(target)?;
        match target {
            Target::Llvm22 => upgrade::for_22(self)?.write_22(),
            _ => legacy::write(upgrade::for_3_0(self)?.into_owned(), target, allowed),
        }
    }

    fn write_22(&self) -> Result<Written> {
        let mut dropped = self.dropped.clone();
        dropped.add("dependent library", self.libraries.len());
        let mut emitter = Emitter::new(self, Dialect::V5)?;
        emitter.file()?;
        Ok(Written { bytes: emitter.finish()?, dropped })
    }
}

/// Writes the blocks that LLVM 22 and 3.0 share, in either's records.
pub(crate) struct Emitter<'m> {
    pub(crate) module: &'m Module,
    pub(crate) out: Writer<'static>,
    pub(crate) ids: Numbering<'m>,
    /// Whether it writes for 3.0.
    is_old: bool,
    /// The function whose body is being written.
    function: Option<GlobalId>,
    stack_address_space: u32,
    abbrevs: abbrevs::Ids,
    scratch: body::Scratch,
}

impl<'m> Emitter<'m> {
    pub(crate) fn new(module: &'m Module, dialect: Dialect) -> Result<Self> {
        let is_old = dialect < Dialect::V5;
        let (ids, out) = (Numbering::new(module, is_old)?, Writer::new(dialect));
        Ok(Self {
            module,
            out,
            ids,
            is_old,
            function: None,
            stack_address_space: module.layout_address_space('A'),
            abbrevs: Default::default(),
            scratch: Default::default(),
        })
    }

    #[inline]
    pub(crate) fn block(
        &mut self,
        kind: BlockKind,
        abbrev_width: u32,
        fill: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        self.out.enter(kind, abbrev_width)?;
        fill(self)?;
        Ok(self.out.end()?)
    }

    /// Writes a record with the shortest abbreviation.
    pub(crate) fn push<'r>(&mut self, record: impl Into<Record<'r>>) -> Result {
        Ok(self.out.push(record)?)
    }

    /// Writes a record that has no abbreviation, without looking for one.
    #[inline]
    fn plain<'r>(&mut self, record: impl Into<Record<'r>>) -> Result {
        self.abbreviated(record, UNABBREVIATED)
    }

    #[inline(always)]
    fn abbreviated<'r>(&mut self, record: impl Into<Record<'r>>, abbrev: u32) -> Result {
        Ok(self.out.push_with(record, Choice::Exactly(abbrev))?)
    }

    pub(crate) fn finish(self) -> Result<Vec<u8>> {
        Ok(self.out.finish_verbatim()?)
    }
}
