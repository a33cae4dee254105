//! The assembly language that GNU's assembler and LLVM's have for RISC-V.

use opcodec::{Conventions, Directive, NumberStyle};

use super::pseudo::{high, low};

/// As much of it as a program of one section needs.
pub const GNU: Conventions = Conventions::new()
    // A bare `;` parts two instructions there, so it must not hide the second.
    .comments(&["#", "; 0x"])
    .numbers(NumberStyle::C)
    .here(".")
    .distances()
    .functions(&[("%hi", |it| high(it as i64).into()), ("%lo", |it| low(it as i64).into())])
    .precedence(&[
        &["||"],
        &["&&"],
        &["==", "!=", "<>", "<", "<=", ">", ">="],
        &["+", "-"],
        &["|", "&", "^"],
        &["*", "/", "%", "<<", ">>"],
    ])
    .directives(&[
        (".half", Directive::Data(16)),
        (".word", Directive::Data(32)),
        (".dword", Directive::Data(64)),
        (".string", Directive::Terminated),
        (".space", Directive::Space),
        (".zero", Directive::Space),
        (".align", Directive::AlignToPower),
        (".balign", Directive::Align),
        (".set", Directive::Constant),
        (".endm", Directive::EndMacro),
        (".rept", Directive::Repeat),
        (".endr", Directive::EndRepeat),
        (".option rvc", Directive::OptionalSpellings(true)),
        (".option norvc", Directive::OptionalSpellings(false)),
        (".option norelax", Directive::Ignored),
        (".text", Directive::Ignored),
        (".globl", Directive::Ignored),
        (".type", Directive::Ignored),
        (".size", Directive::Ignored),
    ]);
