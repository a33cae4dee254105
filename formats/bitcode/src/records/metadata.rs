//! Metadata and debug information.

use opcodec::{Instruction, List};

use super::codecs::Presence::{Always, IfLeft, Never};
use super::codecs::{ByLength, Packed, Presence};
use super::{
    Attachment, Bounds, CompositeHeader, Enumerator, EnumeratorHeader, Factor, LabelHeader, Link,
    LocalHeader, MetadataId, NamespaceHeader, Quantity, SubprogramHeader, Text, TypeAndValue,
    TypeHeader, ValueId, Versioned,
};
use crate::Context;
use crate::bitstream::RecordFormat;

/// A record of block 15. Each string, value and node takes the next metadata id.
///
/// The variants of debug information are named as in LLVM's assembly, without `DI`. Their `tag`,
/// `encoding` and `language` are DWARF's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = RecordFormat, context = Context)]
#[op(no_visitor, no_builder, no_handler)]
#[non_exhaustive]
pub enum MetadataRecord<'a> {
    /// One string, before 3.9.
    #[op(code = 1)]
    OldString { text: Text<'a> },
    /// A value as metadata.
    #[op(labelled, code = 2, versions = 28..)]
    Value { value: TypeAndValue },
    /// A node that equals any other with the same operands.
    #[op(code = 3, versions = 28..)]
    Node { operands: List<'a, Link> },
    /// The name of the `NamedNode` that follows.
    #[op(code = 4)]
    Name { text: Text<'a> },
    /// A node with an identity of its own.
    #[op(code = 5, versions = 28..)]
    DistinctNode { operands: List<'a, Link> },
    /// The name of a kind of attachment, before 3.8.
    #[op(code = 6)]
    Kind { id: u32, name: Text<'a> },
    /// A place in the source.
    #[op(code = 7, versions = 28..)]
    Location {
        distinct: bool,
        line: u32,
        column: u32,
        scope: MetadataId,
        inlined_at: Link,
        is_implicit: Option<bool>,
        atom_group: Option<u64>,
        atom_rank: Option<u8>,
    },
    /// A node before 3.6. An operand of type `metadata` holds a metadata id, and `void` is null.
    #[op(encoding(code = 2, versions = ..28), encoding(code = 8, versions = 28..))]
    OldNode { operands: List<'a, TypeAndValue> },
    /// As `OldNode`, with values of a function.
    #[op(encoding(code = 3, versions = ..28), encoding(code = 9, versions = 28..))]
    OldLocalNode { operands: List<'a, TypeAndValue> },
    /// The nodes that the last `Name` stands for.
    #[op(encoding(code = 5, versions = ..28), encoding(code = 10, versions = 28..))]
    NamedNode { nodes: List<'a, MetadataId> },
    /// A DWARF entry with no record of its own.
    #[op(code = 12)]
    GenericNode { distinct: bool, tag: u32, version: u32, operands: List<'a, Link> },
    /// One dimension of an array.
    Subrange {
        #[op(with = Packed)]
        header: Versioned,
        #[op(context = header.version)]
        bounds: Bounds,
    },
    /// One name of an enumeration.
    Enumerator {
        #[op(with = Packed)]
        header: EnumeratorHeader,
        #[op(context = header.any_width)]
        enumerator: Enumerator<'a>,
    },
    /// A type with no parts.
    BasicType {
        #[op(with = Packed)]
        header: TypeHeader,
        tag: u32,
        name: Link,
        #[op(context = header.size_is_metadata)]
        size: Quantity,
        alignment: u32,
        encoding: u32,
        flags: Option<u32>,
        extra_inhabitants: Option<u32>,
        data_size: Option<u32>,
    },
    /// A source file.
    File {
        distinct: bool,
        filename: Link,
        directory: Link,
        checksum_kind: Option<u32>,
        checksum: Option<Link>,
        source: Option<Link>,
    },
    /// A pointer, qualifier, typedef or member.
    DerivedType {
        #[op(with = Packed)]
        header: TypeHeader,
        tag: u32,
        name: Link,
        file: Link,
        line: u32,
        scope: Link,
        base_type: Link,
        #[op(context = header.size_is_metadata)]
        size: Quantity,
        alignment: u32,
        #[op(context = header.size_is_metadata)]
        offset: Quantity,
        flags: u32,
        extra_data: Link,
        address_space: Option<super::Nullable<u32>>,
        annotations: Option<Link>,
        ptr_auth: Option<u32>,
    },
    /// A struct, union, enumeration or array.
    CompositeType {
        #[op(with = Packed)]
        header: CompositeHeader,
        tag: u32,
        name: Link,
        file: Link,
        line: u32,
        scope: Link,
        base_type: Link,
        #[op(context = header.size_is_metadata)]
        size: Quantity,
        alignment: u32,
        #[op(context = header.size_is_metadata)]
        offset: Quantity,
        flags: u32,
        elements: Link,
        runtime_language: u32,
        vtable_holder: Link,
        template_parameters: Link,
        identifier: Link,
        discriminator: Option<Link>,
        data_location: Option<Link>,
        associated: Option<Link>,
        allocated: Option<Link>,
        rank: Option<Link>,
        annotations: Option<Link>,
        extra_inhabitants: Option<u32>,
        specification: Option<Link>,
        enum_kind: Option<u32>,
        bit_stride: Option<Link>,
    },
    /// The type of a function.
    SubroutineType {
        #[op(with = Packed)]
        header: CompositeHeader,
        flags: u32,
        types: Link,
        convention: Option<u32>,
    },
    /// One run of the compiler. Bit 63 of `language` marks a name that has a version.
    CompileUnit {
        distinct: bool,
        language: u64,
        file: Link,
        producer: Link,
        is_optimized: bool,
        flags: Link,
        runtime_version: u32,
        split_debug_filename: Link,
        emission_kind: u32,
        enums: Link,
        retained_types: Link,
        subprograms: Link,
        globals: Link,
        imports: Link,
        dwo_id: Option<u64>,
        macros: Option<Link>,
        split_debug_inlining: Option<bool>,
        for_profiling: Option<bool>,
        name_table_kind: Option<u32>,
        ranges_base_address: Option<bool>,
        sysroot: Option<Link>,
        sdk: Option<Link>,
        language_version: Option<u32>,
    },
    /// A function. Before 8, three more fields and `virtuality` stand for `subprogram_flags`.
    #[op(require = header.has_unit || function.is_some() || this_adjustment.is_none())]
    Subprogram {
        #[op(with = Packed)]
        header: SubprogramHeader,
        scope: Link,
        name: Link,
        linkage_name: Link,
        file: Link,
        line: u32,
        ty: Link,
        #[op(when = !header.has_subprogram_flags)]
        is_local: Option<bool>,
        #[op(when = !header.has_subprogram_flags)]
        is_definition: Option<bool>,
        scope_line: u32,
        containing_type: Link,
        #[op(when = !header.has_subprogram_flags)]
        virtuality: Option<u32>,
        #[op(when = header.has_subprogram_flags)]
        subprogram_flags: Option<u32>,
        virtual_index: u32,
        flags: u32,
        #[op(when = !header.has_subprogram_flags)]
        is_optimized: Option<bool>,
        #[op(whole, with = ByLength, context = if header.has_unit { Never } else { IfLeft(4) })]
        function: Option<Link>,
        #[op(when = header.has_unit)]
        unit: Option<Link>,
        template_parameters: Link,
        declaration: Link,
        retained_nodes: Link,
        this_adjustment: Option<i64>,
        thrown_types: Option<Link>,
        annotations: Option<Link>,
        target_function: Option<Link>,
        key_instructions: Option<bool>,
    },
    /// A scope inside a function.
    LexicalBlock { distinct: bool, scope: Link, file: Link, line: u32, column: u32 },
    /// A change of file or discriminator inside a scope.
    LexicalBlockFile { distinct: bool, scope: Link, file: Link, discriminator: u32 },
    /// A namespace. It has a file and line before 5.
    Namespace {
        #[op(with = Packed)]
        header: NamespaceHeader,
        scope: Link,
        #[op(whole, with = ByLength, context = IfLeft(3))]
        file: Option<Link>,
        name: Link,
        #[op(when = file.is_some())]
        line: Option<u32>,
    },
    /// A template's parameter that is a type.
    TemplateTypeParameter { distinct: bool, name: Link, ty: Link, is_default: Option<bool> },
    /// A template's parameter that is a value.
    TemplateValueParameter {
        distinct: bool,
        tag: u32,
        name: Link,
        ty: Link,
        #[op(whole, with = ByLength, context = IfLeft(2))]
        is_default: Option<bool>,
        value: Link,
    },
    /// A global variable.
    GlobalVariable {
        #[op(with = Packed)]
        header: Versioned,
        scope: Link,
        name: Link,
        linkage_name: Link,
        file: Link,
        line: u32,
        ty: Link,
        is_local: bool,
        is_definition: bool,
        #[op(when = header.version < 2)]
        variable: Option<Link>,
        declaration: Link,
        #[op(when = header.version >= 2)]
        template_parameters: Option<Link>,
        alignment: Option<u32>,
        annotations: Option<Link>,
    },
    /// A local variable or parameter. It has a tag in 3.7.
    LocalVariable {
        #[op(with = Packed)]
        header: LocalHeader,
        #[op(whole, with = ByLength, context = if header.has_alignment { Never } else { IfLeft(8) })]
        tag: Option<u32>,
        scope: Link,
        name: Link,
        file: Link,
        line: u32,
        ty: Link,
        argument: u32,
        flags: u32,
        #[op(when = header.has_alignment)]
        alignment: Option<u32>,
        #[op(whole, with = ByLength, context = Presence::last(header.has_alignment || tag.is_some()))]
        annotations: Option<Link>,
    },
    /// DWARF operations and their operands.
    Expression {
        #[op(with = Packed)]
        header: Versioned,
        elements: List<'a, u64>,
    },
    /// A property in Objective-C.
    ObjCProperty {
        distinct: bool,
        name: Link,
        file: Link,
        line: u32,
        setter: Link,
        getter: Link,
        attributes: u32,
        ty: Link,
    },
    /// A `using` or an import.
    ImportedEntity {
        distinct: bool,
        tag: u32,
        scope: Link,
        entity: Link,
        line: u32,
        name: Link,
        file: Option<Link>,
        elements: Option<Link>,
    },
    /// A module of the source language. Up to 10, `api_notes` is the system root.
    Module {
        distinct: bool,
        #[op(whole, with = ByLength, context = IfLeft(7))]
        file: Option<Link>,
        scope: Link,
        name: Link,
        macros: Link,
        include_path: Link,
        #[op(whole, with = ByLength, context = if file.is_some() { Always } else { IfLeft(1) })]
        api_notes: Option<Link>,
        #[op(when = file.is_some())]
        line: Option<u32>,
        #[op(whole, with = ByLength, context = Presence::last(file.is_some()))]
        is_declaration: Option<bool>,
    },
    /// A `#define` or `#undef`.
    Macro { distinct: bool, kind: u32, line: u32, name: Link, value: Link },
    /// The macros of an included file.
    MacroFile { distinct: bool, kind: u32, line: u32, file: Link, elements: Link },
    /// `count` strings, which [`strings`](Self::strings) takes apart.
    Strings {
        count: u32,
        offset: u32,
        #[op(count = u64)]
        blob: &'a [u8],
    },
    /// The attachments of a variable, or of a function that has no body.
    GlobalAttachment { global: ValueId, attachments: List<'a, Attachment> },
    /// A global variable and where its value is.
    GlobalVariableExpression { distinct: bool, variable: Link, expression: Link },
    /// The bits from the end of this record to the `Index`. A writer patches it.
    IndexOffset { low: u32, high: u32 },
    /// The bits from each record's start to the next one's. A writer patches it.
    Index { distances: List<'a, u64> },
    /// A label in the source. `suspend_index` is `u64::MAX` for none.
    Label {
        #[op(with = Packed)]
        header: LabelHeader,
        scope: Link,
        name: Link,
        file: Link,
        line: u32,
        column: Option<u32>,
        suspend_index: Option<u64>,
    },
    /// A string type of Fortran.
    StringType {
        #[op(with = Packed)]
        header: TypeHeader,
        tag: u32,
        name: Link,
        length: Link,
        length_expression: Link,
        #[op(whole, with = ByLength, context = IfLeft(4))]
        location_expression: Option<Link>,
        #[op(context = header.size_is_metadata)]
        size: Quantity,
        alignment: u32,
        encoding: u32,
    },
    /// A common block of Fortran.
    #[op(code = 44)]
    CommonBlock {
        distinct: bool,
        scope: Link,
        declaration: Link,
        name: Link,
        file: Link,
        line: u32,
    },
    /// The dimensions of an array whose rank is known only at run time.
    GenericSubrange { distinct: bool, count: Link, lower: Link, upper: Link, stride: Link },
    /// The values that an expression combines.
    ArgList { arguments: List<'a, MetadataId> },
    /// What ties a store to its `#dbg_assign`.
    #[op(labelled)]
    AssignId { distinct: bool },
    /// A type that is part of another's range.
    SubrangeType {
        #[op(with = Packed)]
        header: TypeHeader,
        name: Link,
        file: Link,
        line: u32,
        scope: Link,
        #[op(context = header.size_is_metadata)]
        size: Quantity,
        alignment: u32,
        flags: u32,
        base_type: Link,
        lower: Link,
        upper: Link,
        stride: Link,
        bias: Link,
    },
    /// A fixed-point type.
    FixedPointType {
        #[op(with = Packed)]
        header: TypeHeader,
        tag: u32,
        name: Link,
        #[op(context = header.size_is_metadata)]
        size: Quantity,
        alignment: u32,
        encoding: u32,
        flags: u32,
        kind: u32,
        factor: i64,
        numerator: Factor<'a>,
        denominator: Factor<'a>,
    },
    /// A record that stays untyped.
    #[op(unknown, fallback)]
    Unknown { code: u64, operands: List<'a, u64> },
}
