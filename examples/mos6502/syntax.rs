//! The assembly language of ca65, the assembler of the cc65 suite.

use opcodec::{Conventions, Directive, NumberStyle};

/// As much of ca65 as a program of one segment needs.
pub const CA65: Conventions = Conventions::new()
    .numbers(NumberStyle::Dollar)
    .ignore_case()
    .no_escapes()
    .forward_is_wide()
    .pack_origins()
    .precedence(&[
        &["||"],
        &["&&"],
        &["=", "<>", "<", ">", "<=", ">="],
        &["+", "-", "|"],
        &["*", "/", "&", "^", "<<", ">>"],
    ])
    .directives(&[
        (".word", Directive::Data(16)),
        (".addr", Directive::Data(16)),
        (".dword", Directive::Data(32)),
        (".asciiz", Directive::Terminated),
        (".res", Directive::Space),
        (".mac", Directive::Macro),
        (".endmac", Directive::EndMacro),
        (".endrep", Directive::EndRepeat),
        (".export", Directive::Ignored),
        (".code", Directive::Ignored),
        (".segment \"CODE\"", Directive::Ignored),
        (".setcpu \"6502\"", Directive::Ignored),
    ]);
