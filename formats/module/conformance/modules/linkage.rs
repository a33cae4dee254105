//! `write` gives no globals that LLVM's verifier rejects.

use std::process::Command;
use std::sync::Arc;

use opcodec_module::{Comdat, ComdatKind, DllStorage, Linkage, Module, Target, Visibility};

use crate::fed;

/// Each sort of global.
const GLOBALS: [&str; 7] = [
    "@x = global i32 0",
    "@x = global [1 x i32] [i32 1]",
    "@x = external global i32",
    "define void @x() { ret void }",
    "declare void @x()",
    "@x = alias i32, ptr @base",
    "@x = ifunc void (), ptr @pick",
];
const OTHERS: &str = "@base = global i32 0\ndefine ptr @pick() { ret ptr null }\n";

const LINKAGES: [Linkage; 7] = {
    use Linkage::*;
    [External, AvailableExternally, LinkOnceOdr, WeakAny, Appending, Internal, Common]
};

fn verifies(file: &[u8]) -> bool {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, file).unwrap();
    let mut opt = Command::new("opt-22");
    opt.args(["-passes=verify", "-disable-output"]).arg(input.path());
    opt.output().unwrap().status.success()
}

#[test]
fn what_is_written_verifies() {
    let (mut written, mut refused) = (0, 0);
    for source in GLOBALS {
        let original = Module::read(&fed("llvm-as-22", &[], [OTHERS, source].concat().as_bytes()));
        let original = original.unwrap();
        for (linkage, variation) in LINKAGES.into_iter().flat_map(|it| (0..4).map(move |n| (it, n)))
        {
            let mut module = original.clone();
            let id = module.find("x").unwrap();
            let global = &mut module[id];
            global.linkage = linkage;
            match variation {
                0 => {}
                1 => {
                    global.comdat =
                        Some(Arc::new(Comdat { name: "x".into(), kind: ComdatKind::Any }))
                }
                2 => global.dll_storage = DllStorage::Import,
                _ => {
                    (global.dll_storage, global.visibility) =
                        (DllStorage::Export, Visibility::Hidden)
                }
            }
            match module.write(Target::Llvm22) {
                Ok(file) => {
                    assert!(verifies(&file.bytes), "{source}: {linkage:?}, {variation}");
                    written += 1;
                }
                Err(error) => {
                    assert_eq!(error.global(), Some(&"x".into()));
                    refused += 1;
                }
            }
        }
    }
    assert!(written >= 40 && refused >= 100, "{written} {refused}");
}

#[test]
fn a_function_without_its_body_verifies_once_write_takes_it() {
    let source =
        b"struct Guard { ~Guard(); }; void risky(); inline void guarded() { Guard it; risky(); } \
        void user() { guarded(); }";
    let file = fed("clang-22", &["-xc++", "-g", "-c", "-emit-llvm", "-", "-o", "-"], source);
    let mut module = Module::read(&file).unwrap();
    let id = module.find("_Z7guardedv").unwrap();
    module[id].function_mut().unwrap().body = None;
    type Mend = fn(&mut opcodec_module::Global);
    let steps: [(&str, Mend); 4] = [
        ("must be External", |it| it.linkage = Linkage::External),
        ("comdat", |it| it.comdat = None),
        ("personality", |it| it.function_mut().unwrap().personality = None),
        ("!dbg", |it| it.attachments.clear()),
    ];
    for (complaint, mend) in steps {
        let error = module.write(Target::Llvm22).unwrap_err().to_string();
        assert!(error.starts_with("in @_Z7guardedv: ") && error.contains(complaint), "{error}");
        mend(&mut module[id]);
    }
    assert!(verifies(&module.write(Target::Llvm22).unwrap().bytes));
}
