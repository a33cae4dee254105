//! The names of DWARF's numbers, and of LLVM's own in debug information.

use crate::print::keywords::Keywords;

#[rustfmt::skip]
pub(super) const TAGS: Keywords = Keywords("DW_TAG_", &[
    (0x0, "null array_type class_type entry_point enumeration_type formal_parameter - - \
        imported_declaration - label lexical_block - member - pointer_type reference_type \
        compile_unit string_type structure_type - subroutine_type typedef union_type \
        unspecified_parameters variant common_block common_inclusion inheritance \
        inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt \
        access_declaration base_type catch_block const_type constant enumerator file_type \
        friend namelist namelist_item packed_type subprogram template_type_parameter \
        template_value_parameter thrown_type try_block variant_part variable volatile_type \
        dwarf_procedure restrict_type interface_type namespace imported_module \
        unspecified_type partial_unit imported_unit - condition shared_type type_unit \
        rvalue_reference_type template_alias coarray_type generic_subrange dynamic_type \
        atomic_type call_site call_site_parameter skeleton_unit immutable_type"),
    (0x4081, "MIPS_loop"),
    (0x4101, "format_label function_template class_template GNU_BINCL GNU_EINCL \
        GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack \
        GNU_call_site GNU_call_site_parameter"),
    (0x4200, "APPLE_property SUN_function_template SUN_class_template SUN_struct_template \
        SUN_union_template SUN_indirect_inheritance SUN_codeflags SUN_memop_info \
        SUN_omp_child_func SUN_rtti_descriptor SUN_dtor_info SUN_dtor SUN_f90_interface \
        SUN_fortran_vax_structure"),
    (0x42ff, "SUN_hi LLVM_ptrauth_type"),
    (0x5101, "ALTIUM_circ_type ALTIUM_mwa_circ_type ALTIUM_rev_carry_type"),
    (0x5111, "ALTIUM_rom"),
    (0x6000, "LLVM_annotation"),
    (0x8004, "GHS_namespace GHS_using_namespace GHS_using_declaration GHS_template_templ_param"),
    (0x8765, "UPC_shared_type UPC_strict_type UPC_relaxed"),
    (0xa000, "PGI_kanji_type"),
    (0xa020, "PGI_interface_block"),
    (0xb000, "BORLAND_property BORLAND_Delphi_string BORLAND_Delphi_dynamic_array \
        BORLAND_Delphi_set BORLAND_Delphi_variant"),
]);

#[rustfmt::skip]
pub(super) const LANGUAGES: Keywords = Keywords("DW_LANG_", &[
    (0x1, "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java \
        C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell \
        C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 \
        Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17 \
        C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL \
        GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL - - - Metal - - Ruby Move Hylo"),
    (0x8001, "Mips_Assembler"),
    (0x8e57, "GOOGLE_RenderScript"),
    (0xb000, "BORLAND_Delphi"),
]);

#[rustfmt::skip]
pub(super) const LANGUAGE_NAMES: Keywords = Keywords("DW_LNAME_", &[
    (0x1, "Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin \
        Modula2 Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript \
        Rust Swift UPC Zig Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP \
        CPP_for_OpenCL SYCL Ruby Move Hylo - - - Metal"),
]);

#[rustfmt::skip]
pub(super) const ENCODINGS: Keywords = Keywords("DW_ATE_", &[
    (0x1, "address boolean complex_float float signed signed_char unsigned unsigned_char \
        imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed \
        decimal_float UTF UCS ASCII"),
    (0x81, "HP_complex_float HP_float128 HP_complex_float128 HP_floathpintel \
        HP_imaginary_float90 HP_imaginary_float128"),
]);

#[rustfmt::skip]
pub(super) const CONVENTIONS: Keywords = Keywords("DW_CC_", &[
    (0x1, "normal program nocall pass_by_reference pass_by_value"),
    (0x40, "GNU_renesas_sh GNU_borland_fastcall_i386"),
    (0xb0, "BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall \
        BORLAND_msreturn BORLAND_thiscall BORLAND_fastcall"),
    (0xc0, "LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP \
        LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost \
        LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone \
        LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall"),
    (0xff, "GDB_IBM_OpenCL"),
]);

pub(super) const MACROS: Keywords =
    Keywords("DW_MACINFO_", &[(1, "define undef start_file end_file"), (0xff, "vendor_ext")]);
pub(super) const ENUM_KINDS: Keywords = Keywords("DW_APPLE_ENUM_KIND_", &[(0, "Closed Open")]);
pub(super) const CHECKSUMS: Keywords = Keywords("CSK_", &[(1, "MD5 SHA1 SHA256")]);
pub(super) const EMISSIONS: Keywords =
    Keywords("", &[(0, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly")]);
pub(super) const NAME_TABLES: Keywords = Keywords("", &[(0, "Default GNU None Apple")]);
pub(super) const FIXED_POINTS: Keywords = Keywords("", &[(0, "Binary Decimal Rational")]);

/// By the number of the bit.
#[rustfmt::skip]
pub(super) const FLAGS: Keywords = Keywords("DIFlag", &[
    (2, "FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped ObjcClassComplete \
        ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols - - \
        IntroducedVirtual BitField NoReturn - TypePassByValue TypePassByReference EnumClass Thunk \
        NonTrivial BigEndian LittleEndian AllCallsDescribed NameIsSimplified"),
]);

/// The flags of several bits, which come first: a mask, the bits under it, and their name.
pub(super) const WIDE_FLAGS: &[(u64, u64, &str)] = &[
    (3, 1, "Private"),
    (3, 2, "Protected"),
    (3, 3, "Public"),
    (3 << 16, 1 << 16, "SingleInheritance"),
    (3 << 16, 2 << 16, "MultipleInheritance"),
    (3 << 16, 3 << 16, "VirtualInheritance"),
    (0x24, 0x24, "IndirectVirtualBase"),
];

/// By the number of the bit.
#[rustfmt::skip]
pub(super) const SUBPROGRAM_FLAGS: Keywords = Keywords("DISPFlag", &[
    (0, "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive \
        MainSubprogram Deleted - ObjCDirect"),
]);
