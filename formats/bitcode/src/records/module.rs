//! The module block.

use opcodec::{Bits, Fixed, Instruction, List, Operand};

use super::codecs::Packed;
use super::text::Counted;
use super::{
    Alignment, CallingConvention, CodeModel, ComdatKind, DllStorage, Linkage, Nullable, Sanitizers,
    StrtabRef, Text, ThreadLocal, TypeId, UnnamedAddr, ValueId, Visibility,
};
use crate::Context;
use crate::bitstream::RecordFormat;

/// A record of block 8. A `name` is there from 5.0 on; earlier names are in the symbol table.
///
/// `section`, `gc`, `comdat` and `attributes` count the records of their sort.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum ModuleRecord<'a> {
    /// 0 for absolute value ids, 1 for relative ones, and 2 for a string table too.
    #[op(labelled, code = 1, then = cx.set_module_version(version))]
    Version { version: u32 },
    /// The target.
    Triple { text: Text<'a> },
    /// The sizes and alignments of the target's types.
    #[op(then = cx.set_layout(&text.to_vec()))]
    DataLayout { text: Text<'a> },
    /// Assembly outside any function.
    InlineAsm { text: Text<'a> },
    /// The next section name.
    SectionName { text: Text<'a> },
    /// A library to link with, up to 3.2.
    DependentLibrary { text: Text<'a> },
    /// A variable. Unless the flags say that `ty` is explicit, it is the pointer's type.
    #[op(then = cx.define_storage(ty, flags.explicit_type, Some(flags.address_space)))]
    Variable {
        #[op(when = cx.has_string_table())]
        name: Option<StrtabRef>,
        ty: TypeId,
        #[op(with = Packed)]
        flags: VariableFlags,
        initializer: Nullable<ValueId>,
        linkage: Linkage,
        alignment: Option<Alignment>,
        section: Option<Nullable<u32>>,
        visibility: Option<Visibility>,
        thread_local: Option<ThreadLocal>,
        unnamed_addr: Option<UnnamedAddr>,
        externally_initialized: Option<bool>,
        dll_storage: Option<DllStorage>,
        comdat: Option<Nullable<u32>>,
        attributes: Option<Nullable<u32>>,
        dso_local: Option<bool>,
        partition: Option<StrtabRef>,
        sanitizers: Option<Sanitizers>,
        code_model: Option<CodeModel>,
    },
    /// A function. Before 3.7, `ty` is the pointer's type.
    #[op(then = cx.declare_function(ty, address_space, is_declaration))]
    Function {
        #[op(when = cx.has_string_table())]
        name: Option<StrtabRef>,
        ty: TypeId,
        convention: CallingConvention,
        is_declaration: bool,
        linkage: Linkage,
        attributes: Option<Nullable<u32>>,
        alignment: Option<Alignment>,
        section: Option<Nullable<u32>>,
        visibility: Option<Visibility>,
        gc: Option<Nullable<u32>>,
        unnamed_addr: Option<UnnamedAddr>,
        prologue: Option<Nullable<ValueId>>,
        dll_storage: Option<DllStorage>,
        comdat: Option<Nullable<u32>>,
        prefix: Option<Nullable<ValueId>>,
        personality: Option<Nullable<ValueId>>,
        dso_local: Option<bool>,
        address_space: Option<u32>,
        partition: Option<StrtabRef>,
    },
    /// An alias before 3.8. `ty` is the pointer's type.
    #[op(then = cx.define(Some(ty)))]
    OldAlias {
        #[op(when = cx.has_string_table())]
        name: Option<StrtabRef>,
        ty: TypeId,
        aliasee: ValueId,
        linkage: Linkage,
        visibility: Option<Visibility>,
        dll_storage: Option<DllStorage>,
        thread_local: Option<ThreadLocal>,
        unnamed_addr: Option<UnnamedAddr>,
    },
    /// Forgets all but the first `count` values, in early 2.x.
    #[op(labelled, then = cx.keep_values(count))]
    PurgeValues { count: u32 },
    /// The next name of a garbage collector.
    GcName { text: Text<'a> },
    /// The next comdat.
    Comdat {
        #[op(when = cx.has_string_table())]
        name: Option<StrtabRef>,
        kind: ComdatKind,
        #[op(when = !cx.has_string_table(), with = Counted)]
        old_name: Option<Text<'a>>,
    },
    /// Where the module's symbol table starts, in 32-bit words. A writer patches it.
    #[op(labelled)]
    SymbolTableOffset { words: u64 },
    /// Another name for a constant address.
    #[op(then = cx.define_pointer(ty, address_space))]
    Alias {
        #[op(when = cx.has_string_table())]
        name: Option<StrtabRef>,
        ty: TypeId,
        address_space: u32,
        aliasee: ValueId,
        linkage: Linkage,
        visibility: Option<Visibility>,
        dll_storage: Option<DllStorage>,
        thread_local: Option<ThreadLocal>,
        unnamed_addr: Option<UnnamedAddr>,
        dso_local: Option<bool>,
        partition: Option<StrtabRef>,
    },
    /// The number of the module's metadata ids, in 3.8.
    #[op(labelled)]
    MetadataCount { count: u32 },
    /// The file that the module was compiled from.
    SourceFilename { text: Text<'a> },
    /// The module's SHA-1. A writer patches it.
    #[op(labelled)]
    Hash { words: [u32; 5] },
    /// A function whose address a resolver gives at load time.
    #[op(then = cx.define_pointer(ty, address_space))]
    IFunc {
        #[op(when = cx.has_string_table())]
        name: Option<StrtabRef>,
        ty: TypeId,
        address_space: u32,
        resolver: ValueId,
        linkage: Linkage,
        visibility: Option<Visibility>,
        dso_local: Option<bool>,
        partition: Option<StrtabRef>,
    },
    /// A record that stays untyped.
    #[op(unknown, fallback, then = cx.pass_untyped(code))]
    Unknown { code: u64, operands: List<'a, u64> },
}

/// The bit fields of a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Operand)]
#[op(stream = Bits)]
pub struct VariableFlags {
    pub constant: bool,
    pub explicit_type: bool,
    #[op(with = Fixed<30>)]
    pub address_space: u32,
}

impl ModuleRecord<'_> {
    /// The name of a global or comdat, if the module has a string table.
    pub fn name_mut(&mut self) -> Option<&mut StrtabRef> {
        match self {
            Self::Variable { name, .. }
            | Self::Function { name, .. }
            | Self::OldAlias { name, .. }
            | Self::Comdat { name, .. }
            | Self::Alias { name, .. }
            | Self::IFunc { name, .. } => name.as_mut(),
            _ => None,
        }
    }

    /// As [`name_mut`](Self::name_mut).
    pub fn name(&self) -> Option<StrtabRef> {
        { *self }.name_mut().copied()
    }

    /// The name of a global's partition.
    pub(crate) fn partition(&self) -> Option<StrtabRef> {
        match self {
            Self::Variable { partition, .. }
            | Self::Function { partition, .. }
            | Self::Alias { partition, .. }
            | Self::IFunc { partition, .. } => *partition,
            _ => None,
        }
    }
}
