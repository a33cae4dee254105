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
mod old_blocks;
mod outline;
mod types;

use opcodec_bitcode::bitstream::{Choice, UNABBREVIATED};
use opcodec_bitcode::records::Record;
use opcodec_bitcode::{BlockKind, Dialect, Writer};

use crate::error::Result;
use crate::release::{Feature, Release};
use crate::{Dropped, GlobalId, Module, Target, downgrade, upgrade};
use numbering::Numbering;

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
        let release = target.release();
        let mut module = upgrade::for_release(self, release)?;
        if release < Release::NEWEST {
            // The intrinsics of 2.x have just been raised to today's.
            if self.dialect < Dialect::V3_0 && release.has(Feature::UnknownIntrinsics) {
                module.to_mut().dialect = Dialect::V5;
            }
            downgrade::lower(module.to_mut(), target, allowed).map_err(|it| it.naming(release))?;
        }
        let mut dropped = module.dropped.clone();
        if release.has(Feature::StringTable) {
            dropped.add("dependent library", module.libraries.len());
        }
        let mut emitter = Emitter::new(&module, release)?;
        emitter.file()?;
        let mut bytes = emitter.out.finish_verbatim()?;
        if let Target::Android(api) = target {
            bytes = downgrade::android_wrapper(&module, api).wrap(&bytes)?;
        }
        Ok(Written { bytes, dropped })
    }
}

/// Writes a module that has only what its release has, in that release's records.
struct Emitter<'m> {
    module: &'m Module,
    out: Writer<'static>,
    ids: Numbering<'m>,
    release: Release,
    /// The function whose body is being written.
    function: Option<GlobalId>,
    stack_address_space: u32,
    abbrevs: abbrevs::Ids,
    scratch: body::Scratch,
}

impl<'m> Emitter<'m> {
    fn new(module: &'m Module, release: Release) -> Result<Self> {
        let dialect = if release.has(Feature::StringTable) { Dialect::V5 } else { Dialect::V3_0 };
        Ok(Self {
            module,
            out: Writer::new(dialect),
            ids: Numbering::new(module, release)?,
            release,
            function: None,
            stack_address_space: module.layout_address_space('A'),
            abbrevs: Default::default(),
            scratch: Default::default(),
        })
    }

    #[inline]
    fn has(&self, feature: Feature) -> bool {
        self.release.has(feature)
    }

    #[inline]
    fn block(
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
    fn push<'r>(&mut self, record: impl Into<Record<'r>>) -> Result {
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
}
