//! Conditions, macros, repeats and included files.

use std::io;
use std::path::Path;

use opcodec::text::{Assembler, Diagnostics};
use opcodec::{Body, Bytes, File, Instruction, Operand};

use super::{Op, code, messages, refused};

fn with_files(text: &str) -> Result<Vec<u8>, Diagnostics> {
    let load = |path: &Path| {
        let bytes: &[u8] = match path.to_str().unwrap() {
            "src/lib/all.s" => b"\xef\xbb\xbf.include \"macros.s\"\r\nONE = 1\r\n",
            "src/lib/macros.s" => b"; macros\n.macro small n\n  nop\n  mix n, 0, 0\n.endmacro",
            "src/blob" => b"abcd",
            "src/self.s" => b".include \"self.s\"",
            "src/wide.s" => b"\xff\xfen\0",
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        Ok(bytes.to_vec())
    };
    let assembled = Assembler::new().path("src/main.s").loader(load).assemble::<Op>(
        text.as_bytes(),
        || (),
        &mut (),
    );
    assembled.map(|it| it.bytes)
}

#[test]
fn a_condition_chooses_one_branch() {
    let text = |n| {
        format!(
            "N = {n}\n.if N == 1\npush 1\n.elseif N < 3\n.ifdef M\n???\n.else\npush 2\n.endif\n.else\npush 3\n.endif"
        )
    };
    assert_eq!([1, 2, 3].map(|n| code(&text(n))), [[1, 1], [1, 2], [1, 3]]);
    assert_eq!(code(".ifndef a\na: nop\n.endif\n.ifndef a\nnop\n.endif"), [0]);
    refused(".if 1\nnop", "1:1: this has no `.endif`");
    refused(".if 0\nnop", "1:1: this has no `.endif`");
    refused(".endif", "1:1: no `.if` comes before this");
    refused(".if 0\n.else\n.else\n.endif", "3:1: this comes after the `.else`");
    refused("a:\n.if a\n.endif", "2:5: this must be known where it stands");
    refused(".if 1\n.error \"no\"\n.endif", "2:1: no");
    refused(".bytes 1", "1:1: unknown directive `bytes`; did you mean `byte`?");
}

#[test]
fn a_macro_takes_text_and_has_names_of_its_own() {
    let definition = ".macro wait n, step=1\n.local top\ntop: push n ; n\n.byte \"n\", step\nskip top\n.endmacro\n";
    assert_eq!(
        code(&format!("{definition}wait (1 + 2)\nwait ',', {{4, 5}}")),
        [1, 3, b'n', 1, 4, 0xfc, 1, b',', b'n', 4, 5, 4, 0xfb]
    );
    assert_eq!(
        code(".macro down n\n.if n\n.byte n\ndown (n - 1)\n.endif\n.endmacro\ndown 3"),
        [3, 2, 1]
    );
    assert_eq!(code(".macro go to\nskip to\n.endmacro\nf: go @out\n@out:"), [4, 2]);
    assert_eq!(
        code(".repeat 2, i\n.repeat 2, j\n.byte i * 2 + j\n.endrepeat\n.endrepeat"),
        [0, 1, 2, 3]
    );
    refused(&format!("{definition}wait"), "7:1: the argument `n` is missing");
    refused(&format!("{definition}wait 1, 2, 3"), "7:12: expected no more than 2 arguments");
    refused(".macro open\nnop", "1:1: this macro never ends");
    refused(".macro m\n.endmacro\n.macro m\n.endmacro", "3:8: the macro `m` is already defined");
}

#[test]
fn a_macro_with_backslashes_replaces_nothing_else() {
    assert_eq!(code("n = 7\n.macro m n\n.byte n, \\n\n.endmacro\nm 1"), [7, 1]);
    assert_eq!(code(".macro m text\n.ascii \"\\text\\\\text\"\n.endmacro\nm hi"), b"hi\\text");
    assert_eq!(code(".macro m n\n.byte n, \"\\n\"\n.endmacro\nm 1"), [1, 10]);
}

#[test]
fn a_repeated_line_is_read_as_it_would_be_alone() {
    let lines = "push 1\npush N\njump end\nskip back\npush end\njump N\n";
    let text = format!("N = 300\nback:\n{lines}{lines}.macro nop\npush 2\n.endmacro\n{lines}end:");
    let distinct = text.lines().enumerate().map(|(number, line)| format!("{line} ; {number}\n"));
    assert_eq!(code(&text), code(&String::from_iter(distinct)));
    assert_eq!(code(&format!("nop\n.macro nop\npush 2\n.endmacro\nnop\n;{:64}", "")), [0, 1, 2]);
    refused(&format!("a: skip a\n.space 200\nskip a\n;{:64}", ""), "3:6: skip");
}

#[test]
fn files_come_only_from_the_loader() {
    assert_eq!(
        with_files(".include \"lib/all.s\"\nsmall ONE\n.incbin \"blob\", 1, 2").unwrap(),
        [0, 6, 1, 0, 0, b'b', b'c']
    );
    refused(".include \"Cargo.toml\"", "1:1: no file can be read here");
    let message = |text| messages(&with_files(text).unwrap_err()).concat();
    assert_eq!(message(".incbin \"blob\", 3, 2"), "1:1: the file has only 4 bytes");
    assert_eq!(message(".include \"none\""), "1:1: cannot read src/none: entity not found");
    assert_eq!(message(".include \"wide.s\""), "1:1: the text is UTF-16; save it as UTF-8");
}

#[test]
fn a_mistake_shows_its_whole_trail() {
    let expected = "\
in src/lib/macros.s, line 4, column 7: mix, operand `0`: 200 does not fit in 8 signed bits
 4 |   mix far, 0, 0
   |       ^^^
line 3, column 2: expanded here
 3 |  small far
   |  ^^^^^^^^^
line 5, column 1: expanded here
 5 | outer far
   | ^^^^^^^^^";
    let text = ".include \"lib/all.s\"\n.macro outer x\n small x\n.endmacro\nouter far\nfar = 200";
    assert_eq!(with_files(text).unwrap_err().to_string(), expected);
}

#[test]
fn endless_expansion_is_refused_with_one_message() {
    refused(
        ".macro m\nm\nm\n.endmacro\nm",
        "2:1: includes and macros lie inside each other more than 64 deep",
    );
    refused(
        ".macro m x\nm x x x x\n.endmacro\nm 1",
        "2:1: includes, macros and repeats come to over the limit",
    );
    refused(
        ".repeat 1 << 60\n.endrepeat",
        "1:1: includes, macros and repeats come to over the limit",
    );
    assert_eq!(
        with_files(".include \"self.s\"").unwrap_err().iter().next().unwrap().trail.len(),
        64
    );
}

#[test]
fn a_whole_file_has_the_language_too() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Step<'a> {
        Push(u8),
        Loop(u8, #[op(size = u8)] Body<'a, Step<'a>>),
    }

    #[derive(Operand)]
    #[op(magic = b"S")]
    struct Script<'a> {
        size: u8,
        main: Body<'a, Step<'a>>,
    }

    let text = "N = 2\n.size N * 2\n.macro one\nPush N\n.endmacro\nmain: Loop end, {\none\n.byte 0, 9\n}\nend: one";
    assert_eq!(Script::assemble(text).unwrap(), [b'S', 4, 1, 7, 4, 0, 2, 0, 9, 0, 2]);
    assert!(
        Script::assemble(".size 1\n.org 4")
            .unwrap_err()
            .to_string()
            .contains("starts at address 0")
    );
}
