//! `symbols` beside llvm-nm.

use std::process::Command;

use opcodec_bitcode::SymbolTable;
use opcodec_tests::{corpus, tools};

use crate::{Folder, OPCODEC};

const CPP: &str = r#"
    namespace space {
        template <class T, unsigned long N> struct Box {
            template <class U> Box(U *, int) {}
            template <class U, decltype(sizeof(Box<U, 0> *)) = 1> Box(U, U) {}
            virtual T get() const { return T(); }
        };
        template <class T> T twice(T x) { return x; }
    }
    struct Shape { virtual ~Shape(); Shape &operator+=(const Shape &); };
    Shape::~Shape() {}
    Shape &Shape::operator+=(const Shape &) { static int calls; calls++; return *this; }
    typedef float float4 __attribute__((vector_size(16)));
    float4 scale(float4 x, int (*)(long)) { return x; }
    namespace { int hidden() { return 1; } }
    space::Box<int, 3> pair('a', 'b');
    int use() { space::Box<space::Box<int, 1> *, 2> box("", 1); return space::twice(hidden()); }"#;

#[test]
fn flags_and_headings_are_those_of_llvm_nm() {
    let folder = Folder::new();
    folder.write("empty.c", "");
    folder.write("b.cpp", CPP);
    folder.run("clang-22 -c -flto a.c empty.c b.cpp");
    folder.run("clang-22 -c -flto -ffat-lto-objects a.c -o fat.o");
    folder.run("clang-22 -c -flto -target arm64-apple-macos11 b.cpp -o darwin.o");
    folder.run("clang-22 -c -flto -target i686-windows-msvc a.c -o windows.o");
    folder.run("llvm-ar-22 rcs lib.a a.o empty.o b.o fat.o");
    folder.run("llvm-ar-22 rcs --thin thin.a a.o b.o");
    for files in ["a.o", "lib.a", "thin.a darwin.o empty.o windows.o fat.o"] {
        for flags in [
            "",
            "-C",
            "-u",
            "-g",
            "-U",
            "-gC --defined-only",
            "-u --defined-only",
            "--demangle --undefined-only --extern-only",
        ] {
            folder.assert_symbols_of_llvm_nm(&format!("{flags} {files}"));
        }
    }
}

#[test]
fn the_symtab_blob_and_the_records_agree() {
    let folder = Folder::new();
    folder.write("b.c", r#"asm(".globl start; start: call far; near: ret");"#);
    for target in ["x86_64-linux-gnu", "x86_64-apple-macos11", "i686-windows-msvc"] {
        folder.run(&format!("clang-22 -c -flto -target {target} a.c b.c"));
        folder.run("opcodec convert a.o --to llvm-22 -o plain.o");
        assert!(SymbolTable::of(&folder.read("a.o")).is_some());
        assert!(SymbolTable::of(&folder.read("plain.o")).is_none());
        for flags in ["", "-g", "-u"] {
            folder.assert_symbols_of_llvm_nm(&format!("{flags} a.o plain.o b.o"));
        }
    }
}

/// Two modules of a file can have the same name, and llvm-nm gives those in no fixed order.
fn sorted_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::from_iter(text.split(|&byte| byte == b'\n'));
    lines.sort_unstable();
    lines
}

#[test]
fn every_symtab_blob_of_the_corpus_has_the_symbols_of_llvm_nm() {
    let paths =
        corpus::bitcode_files().into_iter().map(|(path, _)| path).chain(corpus::large_bitcode());
    let paths = Vec::from_iter(paths.filter(|path| SymbolTable::of(&corpus::read(path)).is_some()));
    let mut count = 0;
    for path in paths {
        let theirs = Command::new("llvm-nm-22").arg(&path).output().unwrap();
        if theirs.status.success() {
            let ours = tools::output(Command::new(OPCODEC).arg("symbols").arg(&path));
            assert!(sorted_lines(&ours) == sorted_lines(&theirs.stdout), "{path:?}");
            count += 1;
        }
    }
    assert_eq!(count, 80);
}

#[test]
fn rusts_names_are_demangled_as_by_llvm_nm() {
    let folder = Folder::new();
    folder.write(
        "a.rs",
        "pub fn total(x: &[u32]) -> String { x.iter().map(|x| x.to_string()).collect() }",
    );
    for flags in ["", "-C symbol-mangling-version=v0"] {
        folder.run(&format!("rustc --crate-type rlib --emit llvm-bc {flags} a.rs -o a.bc"));
        assert!(folder.run("opcodec symbols -C a.bc").contains(" T a::total"));
        folder.assert_symbols_of_llvm_nm("-C a.bc");
    }
}

#[test]
fn a_demangled_name_is_right_or_says_that_its_parameters_are_not_known() {
    let folder = Folder::new();
    folder.write("a.cpp", "template <class... T> void all(T &&...) {} void use() { all(1, 2l); }");
    folder.run("clang-22 -c -flto a.cpp");
    assert!(folder.run("opcodec symbols -C a.o").contains(" W all<int, long>(?)\n"));
    for path in corpus::large_bitcode() {
        let ours = tools::text(Command::new(OPCODEC).args(["symbols", "-C"]).arg(&path));
        let theirs = tools::text(Command::new("llvm-nm-22").arg("-C").arg(&path));
        let different = Vec::from_iter(ours.lines().zip(theirs.lines()).filter(|it| it.0 != it.1));
        assert!(different.len() * 50 < theirs.lines().count(), "{}", different.len());
        for (ours, theirs) in different {
            assert!(ours.strip_suffix("?)").is_some_and(|it| theirs.starts_with(it)), "{ours}");
        }
    }
}
