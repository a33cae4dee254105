//! Whole modules: what the reader refuses, loading on demand, and depth that must not reach the stack.

use opcodec_bitcode::text::assemble;
use opcodec_module::AttributeKind::ByVal;
use opcodec_module::{
    Attribute, BinaryOpcode, ErrorKind, Field, Flags, LazyModule, MetadataItem, Module, Op, Slot,
    Target, TypeId, Value,
};

const LISTING: &str = include_str!("../../bitcode/conformance/programs/dialect-3.0.txt");

fn edited(old: &str, new: &str) -> Vec<u8> {
    assert_eq!(LISTING.matches(old).count(), 1, "{old}");
    assemble(LISTING.replace(old, new).as_bytes()).unwrap()
}

#[test]
fn each_fault_names_its_function_and_record() {
    #[rustfmt::skip]
    let faults = [
        ("Return value: %8", "Return value: %40 as t0", "Return at bit 1844: the value 40 is never defined"),
        ("Return value: %8", "Return value: %2", "Return at bit 1844: an operand is i32*, where i32 is needed"),
        ("value: %3, opcode: Add", "value: %2, opcode: Add", "OldAtomicRmw at bit 1492: it cannot work on i32*"),
        ("%7 from bb1", "%7 from bb9", "Phi at bit 1740: there is no block 9"),
        ("Phi ty: t0", "Phi ty: t99", "Phi at bit 1740: there is no type 99"),
        ("count: 4", "count: 5", "the end of the block at bit 1940: the function has 4 blocks, and declares 5"),
        ("count: 4", "count: 3", "Invoke at bit 1688: there is no block 3"),
        ("count: 4", "count: 4000000000", "the end of the block at bit 1972: the function has 4 blocks, and declares 4000000000"),
        ("Acquire, scope: 1", "Release, scope: 1", "AtomicLoad at bit 1440: it cannot have the ordering Release"),
        ("Release, scope: 1\n    Return", "Acquire, scope: 1\n    Return", "OldAtomicStore at bit 1786: it cannot have the ordering Acquire"),
        ("Fence ordering: Acquire", "Fence ordering: Monotonic", "Fence at bit 1608: it cannot have the ordering Monotonic"),
        ("arguments: [%2]", "arguments: [%3]", "Invoke at bit 1688: an operand is i32, where i32* is needed"),
    ];
    for (old, new, message) in faults {
        let error = Module::read(&edited(old, new)).map(drop).expect_err(new);
        let expected = (ErrorKind::Invalid, format!("in @claim, {message}"));
        assert_eq!((error.kind(), error.to_string()), expected);
    }
}

#[test]
fn bodies_and_definitions_must_pair_up() {
    let refusal = |file: Vec<u8>| Module::read(&file).map(drop).unwrap_err().to_string();
    let missing = refusal(edited("is_declaration: true", "is_declaration: false"));
    assert_eq!(missing, "in @personality, Function at bit 841: its body is missing");

    let body = "block Function width 4 {\nDeclareBlocks count: 1\nUnreachable\n}\n}";
    let spare = format!("{}{body}", LISTING.trim_end().strip_suffix('}').unwrap());
    let spare = refusal(assemble(spare.as_bytes()).unwrap());
    assert_eq!(spare, "the start of the block at bit 1952: this body has no declaration");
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
    let expected =
        "i32; i32; { i32, i1 }; i32; void; void; i32; i32; void; void; { i32*, i32 }; void";
    assert_eq!(types.join("; "), expected);
}

#[test]
fn a_change_to_an_instruction_leaves_equal_ones_alone() {
    let mut module = Module::new();
    let ty = module.types.function(TypeId::I32, &[TypeId::I32]);
    for name in ["first", "second"] {
        let function = module.add_function(name, ty);
        let mut code = module.build(function).unwrap();
        let twice = code.binary(BinaryOpcode::Add, Value::Argument(0), Value::Argument(0)).unwrap();
        let fourfold = code.binary(BinaryOpcode::Add, twice, twice).unwrap();
        code.add(Op::Return, &[fourfold]).unwrap();
    }
    let file = module.write(Target::Llvm22).unwrap().bytes;
    let first = module.find("first").unwrap();
    let mut lazy = LazyModule::open(&file).unwrap();
    lazy.load(first).unwrap();

    for mut module in [Module::read(&file).unwrap(), lazy.finish().unwrap()] {
        let body = module[first].body_mut().unwrap();
        let sum = body.instructions().next().unwrap();
        body[sum].flags = Flags::NSW;
        let bodies = module.globals().filter_map(|(_, global)| global.body());
        let flags = bodies.flat_map(|body| body.instructions().map(|id| body[id].flags.bits()));
        assert_eq!(flags.collect::<Vec<_>>(), [Flags::NSW.bits(), 0, 0, 0, 0, 0]);
    }
}

#[test]
fn a_node_keeps_its_numbers_when_its_links_change() {
    // A location, whose scope is the tuple after it, in a named list.
    let listing = br#"bitcode 2 magic b"BC\xc0\xde"
        block Module width 3 dialect "5-22" {
          raw 1 [2]
          block Metadata width 3 {
            raw 7 [0, 191, 192, 1, 0, 0, 18446744073709551615, 0]
            raw 5 []
            raw 4 [110]
            raw 10 [0, 1]
          }
        }"#;
    let fields = |module: &Module| match module.metadata.get(module.metadata.named[0].1[0]) {
        MetadataItem::Node(node) => node.fields().collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    let mut module = Module::read(&assemble(listing).unwrap()).unwrap();
    let [location, scope] = module.metadata.named[0].1[..] else { panic!() };
    let mut expected = [0, 191, 192, 0, 0, 0, u64::MAX, 0].map(Field::Number);
    (expected[3], expected[4]) = (Field::Link(Some(scope)), Field::Link(None));
    assert_eq!(fields(&module), expected);

    let changed = [1, 4, 8].map(|index| module.metadata.set_link(location, index, Some(scope)));
    assert_eq!(changed, [false, true, false]);
    expected[4] = Field::Link(Some(scope));
    assert_eq!(
        fields(&Module::read(&module.write(Target::Llvm22).unwrap().bytes).unwrap()),
        expected
    );

    module.metadata.set_link(location, 3, None);
    assert_eq!(module.write(Target::Llvm22).unwrap_err().to_string(), "a location has no scope");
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
    assert_eq!(error.to_string(), "in @f, ret: an operand is i64, where i32 is needed");
}

#[test]
fn android_has_no_3_0_before_api_14() {
    let error = Module::new().write(Target::Android(13)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let mut module = Module::new();
    module.triple = "armv7-none-linux-gnueabi".into();
    let file = module.write(Target::Android(14)).unwrap().bytes;
    assert_eq!(file[..4], 0x0b17_c0de_u32.to_le_bytes());
    assert!(Module::read(&file).is_ok());
}

#[test]
fn the_limits_hold_exactly() {
    let with_type = |make: &dyn Fn(&mut Module) -> TypeId| {
        let mut module = Module::new();
        let ty = make(&mut module);
        let ones = module.integer(ty, 1);
        module.add_variable("v", ones);
        module
    };
    let of_width = |bits| with_type(&|module| module.types.integer(bits)).check();
    assert!(of_width(1 << 23).is_ok());
    assert!(of_width((1 << 23) + 1).is_err());

    let of_lanes =
        |lanes| with_type(&|it| it.types.vector(lanes, TypeId::I8)).write(Target::Llvm3_0);
    assert!(of_lanes(4096).is_ok());
    assert!(of_lanes(4097).unwrap_err().to_string().ends_with("the limit is 4096"));
}

#[test]
fn a_small_file_cannot_stand_for_a_huge_module() {
    let read = |bodies| {
        let mut module = Module::new();
        let ty = module.types.function(TypeId::VOID, &[TypeId::I32; 10_000]);
        for _ in 0..bodies {
            let function = module.add_function("", ty);
            module.build(function).unwrap().add(Op::Return, &[]).unwrap();
        }
        Module::read(&module.write(Target::Llvm22).unwrap().bytes).map(drop)
    };
    assert!(read(100).is_ok());
    assert!(read(130).unwrap_err().to_string().contains("expands past the limit"));
}

#[test]
fn what_3_0_passes_through_a_pointer_needs_one() {
    for slot in [0, 1, 2] {
        let mut module = Module::new();
        let ty = module.types.function(TypeId::VOID, &[TypeId::I32]);
        let (function, by_value) =
            (module.add_function("f", ty), Attribute::Type(ByVal, TypeId::I64));
        module[function].attributes = module.attributes.add([(Slot(slot), by_value)]);
        let error = module.write(Target::Llvm3_0).unwrap_err();
        assert_eq!(error.to_string(), "in @f: ByVal is on no pointer");
    }
}

#[test]
fn globals_that_llvm_would_rename_or_reject_are_not_written() {
    use opcodec_module::{Comdat, ComdatKind, GlobalId, GlobalKind, Linkage};
    fn in_comdat(module: &mut Module, id: GlobalId, kind: ComdatKind) {
        module[id].comdat = Some(Comdat { name: "group".into(), kind }.into());
    }
    /// A change to a variable, an alias of it, a definition and a declaration.
    type Change = fn(&mut Module, [GlobalId; 4]);
    #[rustfmt::skip]
    let faults: [(Change, &str); 12] = [
        (|it, [v, ..]| it[v].name = "f".into(), "@f: two globals have this name"),
        (|it, [.., d]| it[d].linkage = Linkage::Internal, "@d: a declaration must be External"),
        (|it, [.., d]| in_comdat(it, d, ComdatKind::Any), "@d: it is defined elsewhere"),
        (|it, [.., f, _]| it[f].linkage = Linkage::ExternalWeak, "@f: a definition cannot be"),
        (|it, [.., f, _]| it[f].name = "llvm.f".into(), "@llvm.f: an intrinsic cannot have a body"),
        (|it, [v, ..]| it[v].linkage = Linkage::Common, "@v: a Common variable must start as zero"),
        (|it, [v, ..]| it[v].linkage = Linkage::Appending, "@v: only an array"),
        (|it, [v, ..]| it[v].name = "llvm.used".into(), "@llvm.used: this list must be Appending"),
        (|it, [_, a, _, d]| it[a].kind = GlobalKind::Alias(d.into()), "@a: it is an alias of @d"),
        (|it, [_, a, ..]| it[a].kind = GlobalKind::Alias(a.into()), "@a: the alias leads to itself"),
        (|it, [_, a, f, _]| it[a].kind = GlobalKind::IFunc(f.into()), "@a: its resolver must"),
        (
            |it, [v, _, f, _]| {
                in_comdat(it, v, ComdatKind::Any);
                in_comdat(it, f, ComdatKind::Largest);
            },
            "@f: the comdat $group is Largest here",
        ),
    ];
    let mut sound = Module::new();
    let (one, ty) = (sound.integer(TypeId::I32, 1), sound.types.function(TypeId::VOID, &[]));
    let variable = sound.add_variable("v", one);
    let alias = sound.add_global("a", TypeId::I32, 0, GlobalKind::Alias(variable.into()));
    let ids = [variable, alias, sound.add_function("f", ty), sound.add_function("d", ty)];
    sound.build(ids[2]).unwrap().add(Op::Return, &[]).unwrap();
    for target in [Target::Llvm22, Target::Llvm3_0] {
        sound.write(target).unwrap();
        for (change, message) in faults {
            let mut module = sound.clone();
            change(&mut module, ids);
            let error = module.write(target).expect_err(message).to_string();
            assert!(error.starts_with(&format!("in {message}")), "{error}");
        }
    }
}
