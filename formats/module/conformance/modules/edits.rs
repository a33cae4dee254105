//! Stripping and extracting against `opt -strip-debug` and `llvm-extract`, and renaming against the
//! verifier and `lli`.

use std::path::{Path, PathBuf};
use std::process::Command;

use opcodec_module::{GlobalId, LazyModule, Linkage, Module, Target};
use opcodec_tests::{corpus, tools};

use crate::fed;

fn written(module: &mut Module) -> Vec<u8> {
    module.check().unwrap();
    module.write(Target::Llvm22).unwrap().bytes
}

fn assembled(source: &str) -> Vec<u8> {
    fed("llvm-as-22", &["-disable-verify"], source.as_bytes())
}

/// LLVM's tools only warn of bad debug information, and then drop it.
fn assert_valid(file: &[u8]) {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, file).unwrap();
    let mut opt = Command::new("opt-22");
    let output =
        opt.args(["-passes=verify", "-disable-output"]).arg(input.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let is_silent = said.lines().all(|line| line.contains("failed to create target machine"));
    assert!(output.status.success() && is_silent, "{said}");
}

/// The lines of `llvm-dis`, without the summary and what shows the order of uses.
fn text(file: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(&fed("llvm-dis-22", &["-o", "-"], file)).into_owned();
    let lines = text.lines().filter_map(|line| line.split("; preds = ").next());
    let lines = lines.filter(|line| !line.starts_with('^') && !line.contains("uselistorder"));
    lines.filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// Compares all lines but those that start with one of `ignored`.
fn assert_same(ours: &[u8], theirs: &[u8], ignored: &[&str], what: &str) {
    let [mut ours, mut theirs] = [ours, theirs].map(text);
    for lines in [&mut ours, &mut theirs] {
        lines.retain(|line| !ignored.iter().any(|start| line.starts_with(start)));
    }
    let difference = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
    assert_eq!((difference, ours.len()), (None, theirs.len()), "{what}");
}

fn stripped(file: &[u8]) -> Vec<u8> {
    let mut module = Module::read(file).unwrap();
    module.strip_debug_info();
    written(&mut module)
}

fn assert_strips_as_opt(what: &str, file: &[u8]) {
    // With a target, `opt` would add its data layout, assemble inline assembly, and refuse Apple's.
    // With its map of types, it would make a type distinct as it reads.
    let flags =
        ["-strip-debug", "-disable-verify", "-mtriple=unknown", "-disable-debug-info-type-map"];
    let theirs = fed("opt-22", &flags, file);
    let ours = stripped(file);
    let triple = |file| LazyModule::open(file).unwrap().module().triple.clone();
    assert_eq!(triple(&ours), triple(file));
    assert_same(&ours, &theirs, &["target triple"], what);
}

/// As the command does it, with only these bodies loaded.
fn extracted(file: &[u8], names: &[&str]) -> Vec<u8> {
    let mut lazy = LazyModule::open(file).unwrap();
    let functions: Vec<_> = names.iter().map(|name| lazy.module().find(name).unwrap()).collect();
    functions.iter().for_each(|&function| _ = lazy.load(function).unwrap());
    let mut module = lazy.module().clone();
    module.extract(&functions).unwrap();
    written(&mut module)
}

fn assert_extracts_as_llvm(what: &str, file: &[u8], names: &[&str]) {
    let flags: Vec<_> = names.iter().flat_map(|name| ["--func", name]).collect();
    let theirs = fed("llvm-extract-22", &flags, file);
    // LLVM 22 leaves these unused declarations behind as it reads an older `llvm.lifetime`.
    let litter = ["declare void @llvm.lifetime.start.i64(", "declare void @llvm.lifetime.end.i64("];
    assert_same(&extracted(file, names), &theirs, &litter, &format!("{what}: {names:?}"));
}

/// The functions that a command line can name, but for those that `llvm-extract` loses.
fn function_names(file: &[u8]) -> Vec<String> {
    let lazy = LazyModule::open(file).unwrap();
    let functions = lazy.module().globals().map(|(_, it)| it).filter(|it| it.body().is_some());
    let kept = functions.filter(|it| it.linkage != Linkage::AvailableExternally);
    let names = kept.filter_map(|it| String::from_utf8(it.name.to_vec()).ok());
    names.filter(|name| !name.is_empty()).collect()
}

/// Extracts the first, middle and last function together.
fn assert_some_extract_as_llvm(what: &str, file: &[u8]) -> bool {
    let names = function_names(file);
    let places = [0, names.len() / 2, names.len().saturating_sub(1)];
    let some: Vec<_> = places.iter().filter_map(|&it| names.get(it)).map(String::as_str).collect();
    if !some.is_empty() {
        assert_extracts_as_llvm(what, file, &some);
    }
    !some.is_empty()
}

/// The files of one module that LLVM 22 reads, or those that it does not.
fn single_modules(are_read: bool) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let rows = corpus::bitcode_files().into_iter();
    let paths = rows.filter(move |(_, row)| (row["llvm_dis_22"] == "yes") == are_read);
    let files = paths.map(|(path, _)| (path.clone(), corpus::read(&path)));
    files.filter(|(_, file)| LazyModule::open(file).is_ok())
}

#[test]
fn the_corpus_is_stripped_as_by_opt() {
    // This one has a subprogram of 3.7 in a list of its own, which neither tool strips. `opt` keeps
    // its compile unit too, having turned the link between them round.
    let is_odd = |path: &Path| path.ends_with("llvm-2025/DILocalVariable-explicit-tags.bc");
    let files = single_modules(true).filter(|(path, _)| !is_odd(path));
    let count = files.map(|(path, file)| assert_strips_as_opt(&format!("{path:?}"), &file));
    assert_eq!(count.count(), 248);
}

#[test]
fn the_corpus_is_cut_as_by_llvm_extract() {
    // LLVM reads a global variable of 3.8 as two nodes, and then takes the unit's one for dead.
    let is_odd = |path: &Path| path.ends_with("android-libbcc/debug_info_static_const_fp.bc");
    let cut = single_modules(true)
        .filter(|(path, _)| !is_odd(path))
        .filter(|(path, file)| assert_some_extract_as_llvm(&format!("{path:?}"), file));
    assert_eq!(cut.count(), 212);
}

/// The judges cannot read these, so the result has only to be valid.
#[test]
fn older_modules_stay_valid() {
    let mut count = 0;
    for (path, file) in single_modules(false) {
        // It is invalid in any release.
        if path.ends_with("llvm-2025/auto_upgrade_intrinsics.bc") {
            continue;
        }
        eprintln!("{path:?}");
        assert_valid(&stripped(&file));
        if let Some(name) = function_names(&file).last() {
            assert_valid(&extracted(&file, &[name]));
        }
        count += 1;
    }
    assert_eq!(count, 89);
}

#[test]
fn the_large_modules_are_stripped_and_cut_as_by_llvm() {
    for path in corpus::large_bitcode() {
        let (what, file) = (format!("{path:?}"), corpus::read(&path));
        assert_strips_as_opt(&what, &file);
        assert!(assert_some_extract_as_llvm(&what, &file));
    }
}

#[test]
fn each_place_that_names_a_global_or_holds_debug_information_is_dealt_with() {
    for source in [include_str!("edits/globals.ll"), include_str!("edits/debug.ll")] {
        let (what, file) = (source.lines().next().unwrap(), assembled(source));
        assert_valid(&file);
        assert_strips_as_opt(what, &file);
        assert_valid(&stripped(&file));
        for name in function_names(&file) {
            assert_extracts_as_llvm(what, &file, &[&name]);
            assert_valid(&extracted(&file, &[&name]));
        }
    }
}

fn compiled(name: &str, flags: &[&str]) -> Vec<u8> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/releases/programs").join(name);
    let mut clang = Command::new("clang-22");
    clang.args(name.ends_with(".cpp").then_some("-std=c++14")).args(flags);
    tools::output(clang.args(["-g", "-c", "-emit-llvm", "-o", "-"]).arg(source))
}

#[test]
fn compiled_programs_are_stripped_and_cut_as_by_llvm() {
    for (name, level) in [("control.c", "-O2"), ("structs.c", "-O0"), ("exceptions.cpp", "-O1")] {
        let file = compiled(name, &[level]);
        assert_strips_as_opt(name, &file);
        for function in function_names(&file).iter().take(8) {
            assert_extracts_as_llvm(name, &file, &[function]);
        }
    }
}

/// Here `llvm-extract` gives a module that is invalid, or that does something else.
#[test]
fn what_llvm_extract_loses_is_kept() {
    let file = assembled(
        "@far = addrspace(1) global i32 0
         @own = thread_local global i32 0
         @anchor = global i32 0
         @tied = global i32 0, !associated !{ptr @anchor}
         @far_alias = alias i32, ptr addrspace(1) @far
         @own_alias = thread_local alias i32, ptr @own
         define void @target() { ret void }
         define available_externally void @f(ptr %callee) {
           call void %callee(ptr addrspace(1) @far_alias, ptr @own_alias, ptr @tied), !callees !{ptr @target}
           ret void
         }",
    );
    let ours = extracted(&file, &["f"]);
    assert_valid(&ours);
    let lines = text(&ours);
    for line in [
        "@far_alias = external addrspace(1) global i32",
        "@own_alias = external thread_local global i32",
        "@anchor = external global i32",
        "declare void @target()",
        "define available_externally void @f(ptr %callee) {",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line} in {lines:#?}");
    }
}

/// `opt` leaves the old node on the access, where its own verifier refuses the locations.
#[test]
fn a_parallel_access_follows_its_loop() {
    let source = include_str!("edits/debug.ll")
        .replace("!nontemporal !41", "!llvm.mem.parallel_loop_access !61");
    let ours = stripped(&assembled(&source));
    assert_valid(&ours);
    let lines = text(&ours);
    let node_in = |start: &str| {
        let line = lines.iter().find(|it| it.trim_start().starts_with(start)).unwrap();
        line.rsplit(' ').next().unwrap()
    };
    assert_eq!(node_in("store i32 1"), node_in("br i1 %again, label %hinted"));
    assert!(!lines.iter().any(|line| line.contains("!DI")));
}

#[test]
fn a_program_runs_the_same_with_each_definition_renamed() {
    let file = compiled("exceptions.cpp", &["-O0"]);
    let mut module = Module::read(&file).unwrap();
    let is_own = |name: &[u8]| name != b"main" && !name.starts_with(b"llvm.");
    let own = module.globals().filter(|(_, it)| !it.is_declaration() && is_own(&it.name));
    let own: Vec<GlobalId> = own.map(|(id, _)| id).collect();
    for &id in &own {
        module.rename(id, format!("renamed{}", id.index()).as_str()).unwrap();
    }
    let renamed = written(&mut module);
    assert_valid(&renamed);
    let comdats: Vec<_> = text(&renamed).into_iter().filter(|it| it.starts_with('$')).collect();
    assert!(
        comdats.len() > 3 && comdats.iter().all(|it| it.starts_with("$renamed")),
        "{comdats:?}"
    );
    let [before, after] =
        [file, renamed].map(|it| fed("lli-22", &["--dlopen=libstdc++.so.6"], &it));
    assert!(!before.is_empty() && before == after);
}
