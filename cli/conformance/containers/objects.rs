//! The bitcode that comes out of each kind of container.

use opcodec_bitcode::container::Members;

use crate::Folder;

/// Objects of each format, class and byte order, each with the flags that put bitcode in it.
const OBJECTS: [&str; 11] = [
    "-target x86_64-linux-gnu -fembed-bitcode",
    "-target powerpc-linux-gnu -fembed-bitcode",
    "-target x86_64-linux-gnu -flto -ffat-lto-objects",
    "-target aarch64-linux-gnu -flto=thin -ffat-lto-objects",
    "-target arm64-apple-macos11 -fembed-bitcode",
    "-target armv7-apple-ios9 -fembed-bitcode",
    "-target x86_64-windows-msvc -fembed-bitcode",
    "-target i686-windows-gnu -fembed-bitcode",
    "-target aarch64-windows-msvc -fembed-bitcode",
    "-target wasm32 -fembed-bitcode",
    "-target x86_64-linux-gnu -flto",
];

/// The names of the members that `check` passes.
fn checked(folder: &Folder, file: &str) -> Vec<String> {
    let report = folder.run(&format!("opcodec check --strict --deep {file}"));
    report.lines().map(|line| line.split_once(": ok").unwrap().0.to_owned()).collect()
}

#[test]
fn the_module_of_an_object_is_one_that_llvm_takes() {
    let folder = Folder::new();
    for flags in OBJECTS {
        folder.run(&format!("clang-22 -c a.c -o a.o {flags}"));
        assert_eq!(checked(&folder, "a.o"), ["a.o"]);
        folder.run("opcodec convert a.o -o a.bc");
        assert!(folder.run("llvm-dis-22 a.bc -o -").contains("@total("), "{flags}");
        assert_eq!(folder.run("opcodec symbols a.o"), folder.run("llvm-nm-22 a.bc"), "{flags}");
        for subcommand in ["dis", "stats --json", "cfg --function total"] {
            let of = |file| folder.run(&format!("opcodec {subcommand} {file}"));
            assert!(of("a.o") == of("a.bc"), "{subcommand}, {flags}");
        }
    }
}

#[test]
fn an_object_without_bitcode_is_an_error() {
    let folder = Folder::new();
    for target in ["x86_64-linux-gnu", "arm64-apple-macos11", "x86_64-windows-msvc", "wasm32"] {
        for embedded in ["off", "marker"] {
            folder.run(&format!(
                "clang-22 -c a.c -o a.o -target {target} -fembed-bitcode={embedded}"
            ));
            let output = folder.command("opcodec check a.o").output().unwrap();
            assert_eq!(output.status.code(), Some(1));
            assert!(String::from_utf8_lossy(&output.stderr).contains("with no LLVM bitcode"));
        }
    }
}

#[test]
fn every_form_of_archive_has_the_members_of_llvm_ar() {
    let folder = Folder::new();
    folder.run("clang-22 -c a.c -flto -o a-name-that-is-too-long-for-a-header.o");
    folder.run("clang-22 -c a.c -fembed-bitcode -o b.o");
    for form in ["--format=gnu", "--format=bsd", "--format=darwin", "--format=coff", "--thin"] {
        let archive = format!("lib{form}.a");
        folder.run(&format!(
            "llvm-ar-22 rcs {form} {archive} a-name-that-is-too-long-for-a-header.o b.o"
        ));
        let members = folder.run(&format!("llvm-ar-22 t {archive}"));
        let expected = Vec::from_iter(members.lines().map(|name| format!("{archive}({name})")));
        assert_eq!((checked(&folder, &archive), expected.len()), (expected, 2));
    }
}

#[test]
fn a_universal_file_has_the_architectures_of_lipo() {
    let folder = Folder::new();
    for arch in ["x86_64", "arm64", "arm64e"] {
        folder.run(&format!(
            "clang-22 -c a.c -target {arch}-apple-macos11 -fembed-bitcode -o {arch}.o"
        ));
        folder.run(&format!("llvm-ar-22 rcs {arch}.a {arch}.o"));
    }
    for (flags, extension) in [("", "o"), ("", "a"), ("-fat64", "o")] {
        let parts = format!("x86_64.{extension} arm64.{extension} arm64e.{extension}");
        folder.run(&format!("llvm-lipo-22 -create {flags} {parts} -output all"));
        let name = |arch| match extension {
            "a" => format!("all({arch})({arch}.o)"),
            _ => format!("all({arch})"),
        };
        let arches = folder.run("llvm-lipo-22 -archs all");
        assert_eq!(checked(&folder, "all"), Vec::from_iter(arches.split_whitespace().map(name)));
        let of = |file| folder.run(&format!("opcodec dis {file}"));
        assert!(of("all --member arm64").split_once('\n').unwrap().1 == of("arm64.o"));
    }
}

#[test]
fn an_rlib_has_the_bitcode_that_objcopy_finds() {
    let folder = Folder::new();
    folder.write("a.rs", "pub fn total(x: &[u32]) -> u32 { x.iter().sum() }");
    folder.run("rustc --crate-type rlib -C embed-bitcode=yes -C codegen-units=1 a.rs -o a.rlib");
    let members = folder.run("llvm-ar-22 t a.rlib");
    let object = members.lines().find(|name| name.ends_with(".o")).unwrap();
    assert_eq!(checked(&folder, "a.rlib"), [format!("a.rlib({object})")]);
    folder.run("llvm-ar-22 x a.rlib");
    folder.run(&format!("llvm-objcopy-22 --dump-section .llvmbc=theirs.bc {object} rest.o"));
    folder.run("opcodec convert a.rlib -o ours.bc");
    assert!(folder.read("ours.bc") == folder.read("theirs.bc"));
}

#[test]
fn a_dxil_container_gives_back_what_yaml2obj_put_in() {
    let folder = Folder::new();
    folder.run("clang-22 -c a.c -emit-llvm -o a.bc");
    let bitcode = folder.read("a.bc");
    let yaml = format!(
        "--- !dxcontainer
Header: {{ Hash: {:?}, Version: {{ Major: 1, Minor: 0 }}, PartCount: 2 }}
Parts:
  - {{ Name: SFI0, Size: 8 }}
  - Name: DXIL
    Size: {}
    Program:
      {{ MajorVersion: 6, MinorVersion: 0, ShaderKind: 5, DXILMajorVersion: 1, DXILMinorVersion: 0,
        DXIL: {bitcode:?} }}
",
        [0; 16],
        24 + bitcode.len(),
    );
    folder.write("a.yaml", yaml);
    folder.run("yaml2obj-22 a.yaml -o a.dxil");
    folder.run("opcodec convert a.dxil -o ours.bc");
    assert!(folder.read("ours.bc") == bitcode);
}

#[test]
fn a_damaged_object_never_gives_more_than_it_holds() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for flags in OBJECTS {
        folder.run(&format!("clang-22 -c a.c -o a.o {flags}"));
        folder.run("llvm-ar-22 rcs a.a a.o");
        for file in [folder.read("a.o"), folder.read("a.a")] {
            for _ in 0..3000 {
                let mut copy = file.clone();
                (0..8).for_each(|_| copy[random.usize(..file.len())] = random.u8(..));
                let found = Members::new(&copy).flat_map(|member| member.bitcode).flatten();
                assert!(found.map(|bitcode| bitcode.len()).sum::<usize>() <= file.len());
            }
        }
    }
}
