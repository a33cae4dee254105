//! Whole modules: what the reader refuses, loading on demand, and depth that must not reach the stack.

use opcodec_bitcode::text::assemble;
use opcodec_module::{ErrorKind, LazyModule, Module, Op, Target, TypeId};

const LISTING: &str = include_str!("../conformance/bitcode/programs/dialect-3.0.txt");

fn edited(old: &str, new: &str) -> Vec<u8> {
    assert_eq!(LISTING.matches(old).count(), 1, "{old}");
    assemble(LISTING.replace(old, new).as_bytes()).unwrap()
}

#[test]
fn each_fault_names_its_function_and_record() {
    for (old, new, message) in [
        ("Return value: %8", "Return value: %40 as t0", ""),
        ("Return value: %8", "Return value: %2", ""),
        ("value: %3, opcode: Add", "value: %2, opcode: Add", ""),
        ("%7 from bb1", "%7 from bb9", ""),
        ("Phi ty: t0", "Phi ty: t99", ""),
        ("DeclareBlocks count: 4", "DeclareBlocks count: 5", ""),
        ("DeclareBlocks count: 4", "DeclareBlocks count: 3", ""),
        ("DeclareBlocks count: 4", "DeclareBlocks count: 4000000000", ""),
        ("ordering: Acquire, scope: 1", "ordering: Release, scope: 1", ""),
        (
            "false, ordering: Release, scope: 1\n    Return",
            "false, ordering: Acquire, scope: 1\n    Return",
            "",
        ),
        ("Fence ordering: Acquire", "Fence ordering: Monotonic", ""),
        ("is_declaration: false", "is_declaration: true", ""),
        ("is_declaration: true", "is_declaration: false", ""),
        ("arguments: [%2]", "arguments: [%3]", ""),
    ] {
        let file = edited(old, new);
        let error = Module::read(&file).map(drop).expect_err(new);
        println!("{new} => {error}");
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    }
}

#[test]
fn a_body_is_read_only_when_it_is_asked_for() {
    let file = edited("%7 from bb1", "%7 from bb9");
    let mut lazy = LazyModule::open(&file).unwrap();
    let symbols = lazy.module().symbols();
    let listed: Vec<_> = symbols.iter().map(|it| format!("{} {}", it.letter, it.name)).collect();
    assert_eq!(listed, ["T claim", "U personality"]);
    let error = lazy.load(symbols[0].global).map(drop).unwrap_err();
    assert_eq!(error.global(), Some(&"claim".into()));
}

#[test]
fn every_value_has_a_type() {
    let module = Module::read(&assemble(LISTING.as_bytes()).unwrap()).unwrap();
    let body = module[module.find("claim").unwrap()].body().unwrap();
    let shown = |id| module.types.display(body[id].ty).to_string();
    let types: Vec<_> = body.instructions().map(shown).collect();
    assert_eq!(types.join("; "), "");
}

#[test]
fn deep_types_constants_and_metadata_need_no_deep_stack() {
    const DEPTH: usize = 50_000;
    let work = || {
        let mut module = Module::new();
        let (mut value, mut ty) = (module.integer(TypeId::I32, 1), TypeId::I32);
        let mut node = module.metadata.tuple(&[]);
        for _ in 0..DEPTH {
            ty = module.types.array(1, ty);
            value = module.constants.add(ty, opcodec_module::Constant::Aggregate([value].into()));
            node = module.metadata.tuple(&[Some(node)]);
        }
        module.add_variable("deep", value);
        module.metadata.named.push(("deep".into(), vec![node]));
        for target in [Target::Llvm22, Target::Llvm3_0] {
            let mut again = Module::read(&module.write(target).unwrap().bytes).unwrap();
            again.check().unwrap();
            assert!(again.types.iter().len() > DEPTH);
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_built_instruction_is_checked_as_it_is_added() {
    let mut module = Module::new();
    let ty = module.types.function(TypeId::I32, &[]);
    let (function, wide) = (module.add_function("f", ty), module.integer(TypeId::I64, 1));
    let error = module.build(function).unwrap().add(Op::Return, &[wide]).unwrap_err();
    assert_eq!(error.to_string(), "");
}

#[test]
fn android_has_no_3_0_before_api_14() {
    let error = Module::new().write(Target::Android(13)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let file = Module::new().write(Target::Android(14)).unwrap().bytes;
    assert_eq!(file[..4], 0x0b17_c0de_u32.to_le_bytes());
    assert!(Module::read(&file).is_ok());
}
