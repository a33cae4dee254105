//! Where LLVM's assembly departs from the records of debug nodes.
//!
//! With no rule, a field has its name in camel case, keeps its place, and is left out if it is
//! zero, false, empty or null.

use super::dwarf::*;
use crate::print::keywords::Keywords;
use Rule::*;
use Style::*;

/// How the value of a field is shown.
#[derive(Debug, Clone, Copy)]
pub(super) enum Style {
    /// A number, a quoted string or a reference.
    Plain,
    Bool,
    Signed,
    /// A string keeps its `!`.
    Metadata,
    /// A number, which can be a constant's.
    Size,
    /// A signed number, which can be a constant's. Zero differs from none.
    Bound,
    /// As `Bound`, but a plain number has its sign in the lowest bit.
    LowerBound,
    /// A signed number, where it is an expression that has only that.
    ConstantExpression,
    Named(Keywords),
    Flags,
    SubprogramFlags,
    /// One less than is stored, with 0 for none.
    Nullable,
    /// The rest have one field each.
    Language,
    Enumerator,
    Factor,
    Operands,
    PtrAuth,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Rule {
    Spelled(&'static str),
    Shown(Style),
    /// It follows this field. Rules of this sort apply in their order.
    After(&'static str),
    Always,
    /// As `Always`, with an empty string for null.
    AlwaysText,
    /// It is left out if it has this number, and only then.
    Unless(u64),
    /// It is shown if this other field has one of these bits, and then even if it is zero.
    With(&'static str, u64),
    /// It is left out if this other field has this number.
    Without(&'static str, u64),
    Never,
}

/// The nodes (all, if there are none), their fields, and what holds for those.
#[rustfmt::skip]
pub(super) const RULES: &[(&str, &str, &[Rule])] = &[
    ("", "header distinct size_is_metadata no_old_references any_width has_unit", &[Never]),
    ("", "has_subprogram_flags has_alignment version width subprograms", &[Never]),
    ("", "ty", &[Spelled("type")]),
    ("", "alignment", &[Spelled("align")]),
    ("", "template_parameters", &[Spelled("templateParams")]),
    ("", "is_default", &[Spelled("defaulted")]),
    ("", "extra_inhabitants", &[Spelled("num_extra_inhabitants"), After("offset")]),
    ("", "lower", &[Spelled("lowerBound")]),
    ("", "upper", &[Spelled("upperBound")]),
    ("", "tag", &[Shown(Named(TAGS)), Always]),
    ("", "encoding", &[Shown(Named(ENCODINGS))]),
    ("", "size offset", &[Shown(Size)]),
    ("", "flags", &[Shown(Flags)]),
    ("", "scope ty base_type extra_data entity containing_type vtable_holder", &[Shown(Metadata)]),
    ("", "scope", &[Always]),
    ("DerivedType CompositeType SubrangeType", "scope", &[After("name"), Unless(0)]),
    ("Subprogram GlobalVariable", "scope", &[After("linkage_name")]),
    ("Namespace LocalVariable ImportedEntity", "scope", &[After("name")]),
    ("BasicType FixedPointType", "tag", &[Unless(0x24)]),
    ("DerivedType SubrangeType", "base_type", &[Always]),
    ("Location", "line", &[Always]),
    ("Location", "is_implicit", &[Spelled("isImplicitCode")]),
    ("GenericNode", "operands", &[Spelled("header"), Shown(Operands), Always]),
    ("Subrange", "count upper stride", &[Shown(Bound)]),
    ("Subrange", "lower", &[Shown(LowerBound)]),
    ("GenericSubrange", "count lower upper stride", &[Shown(ConstantExpression)]),
    ("Enumerator", "name", &[AlwaysText]),
    ("Enumerator", "value words", &[Spelled("value"), After("name"), Shown(Enumerator), Always]),
    ("Enumerator", "unsigned", &[Spelled("isUnsigned"), After("value"), After("words")]),
    ("BasicType", "data_size", &[After("alignment")]),
    ("BasicType", "extra_inhabitants", &[After("encoding")]),
    ("File", "filename directory", &[AlwaysText]),
    ("File", "checksum_kind", &[Spelled("checksumkind"), Shown(Named(CHECKSUMS)), Without("checksum", 0)]),
    ("File", "checksum", &[Unless(0), Without("checksum_kind", 0)]),
    ("File", "source", &[Unless(0)]),
    ("DerivedType", "address_space", &[Spelled("dwarfAddressSpace"), Shown(Nullable)]),
    ("DerivedType", "ptr_auth", &[Shown(PtrAuth)]),
    ("CompositeType", "runtime_language", &[Spelled("runtimeLang"), Shown(Named(LANGUAGES))]),
    ("CompositeType", "rank", &[Shown(Bound)]),
    ("CompositeType", "enum_kind", &[Shown(Named(ENUM_KINDS)), Unless(0xffff_ffff)]),
    ("SubroutineType", "convention", &[Spelled("cc"), After("flags"), Shown(Named(CONVENTIONS))]),
    ("SubroutineType", "types", &[Always]),
    ("CompileUnit", "language", &[Shown(Language), Always]),
    ("CompileUnit", "language_version", &[Spelled("sourceLanguageVersion"), After("language")]),
    ("CompileUnit", "file is_optimized runtime_version", &[Always]),
    ("CompileUnit", "flags", &[Shown(Plain)]),
    ("CompileUnit", "emission_kind", &[Shown(Named(EMISSIONS)), Always]),
    ("CompileUnit", "dwo_id", &[After("macros")]),
    ("CompileUnit", "split_debug_inlining", &[Unless(1)]),
    ("CompileUnit", "for_profiling", &[Spelled("debugInfoForProfiling")]),
    ("CompileUnit", "name_table_kind", &[Shown(Named(NAME_TABLES))]),
    ("Subprogram", "virtual_index", &[With("subprogram_flags", 3)]),
    ("Subprogram", "this_adjustment", &[After("virtual_index")]),
    ("Subprogram", "subprogram_flags", &[Spelled("spFlags"), After("flags"), Shown(SubprogramFlags), Always]),
    ("Subprogram", "target_function", &[Spelled("targetFuncName")]),
    ("LexicalBlockFile", "discriminator", &[Always]),
    ("Namespace", "file line", &[Never]),
    ("Namespace", "export_symbols", &[After("scope")]),
    ("TemplateTypeParameter", "ty", &[Always]),
    ("TemplateValueParameter", "tag", &[Unless(0x30)]),
    ("TemplateValueParameter", "value", &[Shown(Metadata), Always]),
    ("GlobalVariable", "is_local is_definition", &[Always]),
    ("GlobalVariable", "variable", &[Never]),
    ("GlobalVariableExpression", "variable", &[Spelled("var")]),
    ("GlobalVariableExpression", "expression", &[Spelled("expr")]),
    ("LocalVariable", "tag", &[Never]),
    ("LocalVariable", "argument", &[Spelled("arg"), After("name")]),
    ("ImportedEntity", "entity", &[After("scope")]),
    ("ImportedEntity", "line", &[After("entity"), After("file")]),
    ("Module", "macros", &[Spelled("configMacros")]),
    ("Module", "api_notes", &[Spelled("apinotes")]),
    ("Module", "file", &[After("api_notes")]),
    ("Module", "is_declaration", &[Spelled("isDecl")]),
    ("Macro", "kind", &[Spelled("type"), Shown(Named(MACROS)), Always]),
    ("MacroFile", "kind", &[Never]),
    ("MacroFile", "file", &[Always]),
    ("MacroFile", "elements", &[Spelled("nodes")]),
    ("Label", "artificial", &[Spelled("isArtificial"), After("column")]),
    ("Label", "suspend_index", &[Spelled("coroSuspendIdx"), Unless(u64::MAX)]),
    ("StringType", "tag", &[Unless(0x12)]),
    ("StringType", "length", &[Spelled("stringLength")]),
    ("StringType", "length_expression", &[Spelled("stringLengthExpression")]),
    ("StringType", "location_expression", &[Spelled("stringLocationExpression")]),
    ("CommonBlock", "declaration", &[Always]),
    ("FixedPointType", "kind", &[Shown(Named(FIXED_POINTS)), Always]),
    ("FixedPointType", "factor", &[Without("kind", 2)]),
    ("FixedPointType", "numerator denominator", &[Shown(Factor), Always, Without("kind", 0), Without("kind", 1)]),
];

/// The nodes whose operands LLVM numbers in another order than their records', and the fields that
/// it numbers first.
pub(super) const NUMBERED_FIRST: (&str, &str) = (
    "DerivedType CompositeType StringType Subprogram LexicalBlock LexicalBlockFile",
    "file scope size offset ty unit declaration retained_nodes",
);
