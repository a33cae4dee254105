//! Files that LLVM's own writer does not make: a linker's section, and operands wider than a field.
//! And the symbols that the globals alone do not give.

use std::process::Command;

use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_module::LazyModule;
use opcodec_tests::{corpus, tools};

use crate::{converted, fed};

#[test]
fn a_linked_program_has_the_module_of_each_source() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str| {
        let mut words = command.split(' ');
        tools::output(Command::new(words.next().unwrap()).args(words).current_dir(&folder))
    };
    std::fs::write(folder.path().join("a.c"), "int half(int n) { return n / 2; }").unwrap();
    std::fs::write(folder.path().join("b.c"), "int main(void) { return 0; }").unwrap();
    run("clang-22 -fembed-bitcode a.c b.c -o program");
    run("llvm-objcopy-22 --dump-section .llvmbc=section program");
    let modules = converted(&corpus::read(&folder.path().join("section"))).unwrap();
    let names =
        modules.iter().map(|it| String::from_utf8(fed("llvm-nm-22", &["-j", "-"], it)).unwrap());
    assert_eq!(Vec::from_iter(names), ["half\n", "main\n"]);
}

/// Each comment names what has a value that LLVM's writer never gives it.
const ODD_OPERANDS: &str = r#"bitcode 2 magic b"BC\xc0\xde"
block Module width 3 dialect "3.2-4" {
  Version version: 1
  block Types width 4 {
    Count count: 5
    Integer width: 32
    Pointer address_space: 0
    raw 21 [2, 0, 1]     ; variadic
    raw 18 [4, 0, 0]     ; packed
    raw 12 [2, 0, 2]     ; scalable
  }
  raw 12 [9, 1, 99]                                    ; the comdat's kind
  raw 7 [3, 2, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 2]     ; externally_initialized, dso_local
  raw 7 [0, 2, 0, 77, 0, 0, 5, 9, 3, 0, 6]             ; each enumeration
  raw 8 [2, 0, 2, 0, 0, 0, 0, 0]                       ; is_declaration
  raw 8 [2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 3] ; dso_local
  raw 14 [2, 0, 3, 0, 0, 0, 0, 0, 2]                   ; dso_local
  block Metadata width 3 {
    raw 16 [2, 0, 0]                                   ; distinct
    raw 15 [0, 36, 0, 32, 0, 0x100000005]              ; encoding
    Name "odd"
    raw 10 [0, 0x100000001]
  }
  block Function width 4 {
    DeclareBlocks count: 1
    raw 20 [1, 0, 3, 2]              ; volatile
    raw 2 [1, 0x100000001, 0, 0x12]  ; an operand, and an unknown flag
    raw 2 [1, 1, 3, 3]               ; an unknown flag beside exact
    raw 36 [12, 1]                   ; ordering
    raw 10 [1]
  }
}"#;

#[test]
fn odd_operands_mean_what_they_do_to_llvm() {
    let file = assemble(ODD_OPERANDS.as_bytes()).unwrap();
    let text = |file: &[u8]| String::from_utf8(fed("llvm-dis-22", &[], file)).unwrap();
    assert_eq!(text(&converted(&file).unwrap()[0]), text(&file));
    assert!(assemble(disassemble(&file).unwrap().as_bytes()).unwrap() == file);
}

fn assert_symbols_of_llvm_nm(source: &str) {
    let file = fed("opt-22", &["-f"], source.as_bytes());
    let lazy = LazyModule::open(&file).unwrap();
    let globals = lazy.module().symbols().into_iter().map(|it| (it.letter, it.name));
    let assembly = lazy.assembly_symbols().unwrap().iter().map(|it| (it.letter, it.name.clone()));
    let ours = globals.chain(assembly).map(|(letter, name)| format!("{letter} {name}"));
    let listing = String::from_utf8(fed("llvm-nm-22", &["-"], &file)).unwrap();
    let theirs = listing.lines().map(|line| line.trim_start_matches([' ', '-']).to_owned());
    let [mut ours, mut theirs] = [Vec::from_iter(ours), Vec::from_iter(theirs)];
    ours.sort();
    theirs.sort();
    assert!(ours.len() > 4);
    assert_eq!(ours, theirs);
}

#[test]
fn inline_assembly_has_the_symbols_of_llvm_nm() {
    assert_symbols_of_llvm_nm(
        r#"target triple = "x86_64-pc-linux-gnu"
        target datalayout = "e-m:e"
        module asm ".globl entry; entry: call needed; near: call maybe; .weak maybe"
        module asm ".weak spare; spare: .Lhidden: ret"
        @0 = private global i32 0
        declare void @entry()
        declare void @llvm.trap()
        define void @plain() { ret void }"#,
    );
}

#[test]
fn windows_names_count_the_bytes_of_the_arguments() {
    assert_symbols_of_llvm_nm(
        r#"target triple = "i686-pc-windows-msvc"
        target datalayout = "e-m:x-p:32:32-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"
        %mixed = type { i8, double, [3 x i16], <{ i8, i32 }> }
        declare x86_stdcallcc void @copied(ptr byval(%mixed), i8)
        declare x86_stdcallcc void @returned(ptr sret(%mixed), i64)
        declare x86_fastcallcc void @whole(%mixed, <3 x float>, i24, x86_fp80)
        declare x86_stdcallcc void @open(i32, ...)
        declare x86_stdcallcc void @bare(...)
        declare x86_vectorcallcc void @lanes(<2 x ptr>, ptr inalloca(<{ i32, i64 }>))"#,
    );
}
