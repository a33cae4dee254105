//! Stripping, extracting and renaming: what they refuse, and input that is built to be hard.

use std::sync::Arc;

use opcodec_bitcode::records::AsmFlags;
use opcodec_bitcode::text::assemble;
use opcodec_module::{
    Attachment, BlockId, Comdat, ComdatKind, Constant, ErrorKind, Expression, Flags, GlobalId,
    InlineAsm, MetadataId, MetadataItem, Module, Op, Target, TypeId, Value,
};

/// A module with an empty function of each name.
fn functions<const N: usize>(names: [&str; N]) -> (Module, [GlobalId; N]) {
    let mut module = Module::new();
    let ty = module.types.function(TypeId::VOID, &[]);
    let ids = names.map(|name| module.add_function(name, ty));
    for id in ids {
        module.build(id).unwrap().add(Op::Return, &[]).unwrap();
    }
    (module, ids)
}

fn bytes(module: &Module) -> Vec<u8> {
    module.write(Target::Llvm22).unwrap().bytes
}

fn comdat(name: &str) -> Option<Arc<Comdat>> {
    Some(Arc::new(Comdat { name: name.into(), kind: ComdatKind::Largest }))
}

#[test]
fn a_comdat_follows_the_global_whose_name_it_bears() {
    let (mut module, [key, member, other]) = functions(["key", "member", "other"]);
    (module[key].comdat, module[member].comdat) = (comdat("key"), comdat("key"));
    module[other].comdat = comdat("group");
    for (id, name) in [(member, "b"), (key, "a"), (other, "c"), (key, "a")] {
        module.rename(id, name).unwrap();
    }
    let comdats = [key, member, other].map(|id| module[id].comdat.clone());
    assert_eq!(comdats, [comdat("a"), comdat("a"), comdat("group")]);
    assert_eq!(Module::read(&bytes(&module)).unwrap().find("b"), Some(member));
}

#[test]
fn a_name_that_is_taken_reserved_or_in_assembly_is_refused() {
    let (mut module, [f, g, jumped, called]) = functions(["f", "g", "jumped", "called"]);
    module[g].comdat = comdat("group");
    module.inline_asm = "jmp _jumped # far".into();
    let (function_type, pointer) = (module[f].value_type(), module.types.pointer());
    let (text, constraints) = ("call called@PLT".into(), "".into());
    let asm = InlineAsm { function_type, text, constraints, flags: AsmFlags::default() };
    module.constants.add(pointer, Constant::InlineAsm(asm.into()));
    let trap = module.add_function("llvm.trap", function_type);
    let before = bytes(&module);
    for (id, name, complaint) in [
        (f, "g", "in @f: another global has the name @g"),
        (f, "group", "in @f: a comdat has the name $group"),
        (f, "llvm.used", "in @f: LLVM gives the name @llvm.used a meaning"),
        (trap, "stop", "in @llvm.trap: LLVM gives the name @llvm.trap a meaning"),
        (f, "", "in @f: a name cannot be empty, or have a NUL"),
        (f, "a\0b", "in @f: a name cannot be empty, or have a NUL"),
        (jumped, "x", "in @jumped: inline assembly has its name"),
        (called, "x", "in @called: inline assembly has its name"),
    ] {
        assert_eq!(module.rename(id, name).unwrap_err().to_string(), complaint);
    }
    assert_eq!(bytes(&module), before);

    module.remove(g);
    module.rename(f, "g").unwrap();
}

#[test]
fn only_a_function_with_a_body_is_extracted() {
    let (mut module, [f, removed]) = functions(["f", "removed"]);
    let declared = module.add_function("declared", module[f].value_type());
    let zero = module.null(TypeId::I32);
    let variable = module.add_variable("variable", zero);
    module.remove(removed);
    let before = bytes(&module);
    for id in [declared, variable, removed] {
        let error = module.extract(&[f, id]).unwrap_err();
        assert_eq!(error.global(), Some(&module[id].name));
    }
    assert_eq!(bytes(&module), before);
}

#[test]
fn the_address_of_a_block_needs_its_function() {
    let (mut module, [owner, bystander]) = functions(["owner", "bystander"]);
    let mut code = module.build(owner).unwrap();
    code.block = code.add_block();
    code.add(Op::Return, &[]).unwrap();
    let operands = [owner.into(), code.block.into()].into();
    drop(code);
    let pointer = module.types.pointer();
    let address = Expression { op: Op::BlockAddress, flags: Flags::NONE, operands };
    let address = module.constants.add(pointer, Constant::Expression(address.into()));
    let ty = module.types.function(pointer, &[]);
    let taker = module.add_function("taker", ty);
    module.build(taker).unwrap().add(Op::Return, &[address]).unwrap();

    let error = module.extract(&[taker]).unwrap_err();
    assert_eq!((error.kind(), error.global()), (ErrorKind::Unsupported, Some(&"owner".into())));
    for kept in [&[taker, owner][..], &[bystander]] {
        let mut module = module.clone();
        module.extract(kept).unwrap();
        module.check().unwrap();
        assert_eq!(Module::read(&bytes(&module)).unwrap().globals().count(), kept.len());
    }
}

/// A module with a function `f`, a `DILocation` and a hint.
fn with_location() -> (Module, GlobalId, [MetadataId; 2]) {
    let listing = br#"bitcode 2 magic b"BC\xc0\xde"
        block Module width 3 dialect "5-22" {
          raw 1 [2]
          block Metadata width 3 {
            raw 5 []
            raw 7 [0, 1, 1, 0, 0]
            raw 4 [110]
            raw 10 [1]
          }
        }"#;
    let mut module = Module::read(&assemble(listing).unwrap()).unwrap();
    let location = module.metadata.named.remove(0).1[0];
    let hint = module.metadata.string(b"hint");
    let function = add_loop(&mut module, "f", None);
    (module, function, [location, hint])
}

/// A function of one instruction, which has `node` as its loop's.
fn add_loop(module: &mut Module, name: &str, node: Option<MetadataId>) -> GlobalId {
    let ty = module.types.function(TypeId::VOID, &[]);
    let function = module.add_function(name, ty);
    module.build(function).unwrap().add(Op::Return, &[]).unwrap();
    node.into_iter().for_each(|node| attach(module, function, node));
    function
}

fn attach(module: &mut Module, function: GlobalId, node: MetadataId) {
    let kind = module.metadata.kind("llvm.loop");
    let body = module[function].body_mut().unwrap();
    body.attach(body.last(BlockId::ENTRY).unwrap(), Attachment { kind, node });
}

fn loop_of(module: &Module, function: GlobalId) -> Option<MetadataId> {
    let body = module[function].body().unwrap();
    body.attachments(body.last(BlockId::ENTRY).unwrap()).next().map(|it| it.node)
}

fn links(module: &Module, id: MetadataId) -> Vec<MetadataId> {
    let MetadataItem::Node(node) = module.metadata.get(id) else { panic!("{id:?} is no node") };
    node.links().collect()
}

#[test]
fn hints_that_form_a_cycle_lose_their_locations() {
    let (mut module, function, [location, hint]) = with_location();
    let outer = module.metadata.distinct_tuple(&[None, Some(location), Some(hint)]);
    let inner = module.metadata.tuple(&[Some(outer)]);
    module.metadata.set_link(outer, 0, Some(inner));
    attach(&mut module, function, outer);
    module.strip_debug_info();
    let outer = loop_of(&module, function).unwrap();
    let [inner, kept] = links(&module, outer)[..] else { panic!("the location is still there") };
    assert_eq!((links(&module, inner), kept), (vec![outer], hint));
}

#[test]
fn no_depth_of_hints_reaches_the_stack() {
    let (mut module, function, [location, _]) = with_location();
    let node = (0..200_000).fold(location, |it, _| module.metadata.tuple(&[Some(it), Some(it)]));
    attach(&mut module, function, node);
    module.strip_debug_info();
    assert_eq!(loop_of(&module, function), None);
}

/// A copy for each function would take ten gigabytes.
#[test]
fn a_large_loop_node_is_not_copied_without_end() {
    let (mut module, _, [location, hint]) = with_location();
    let node = module.metadata.distinct_tuple(&[Some(location), Some(hint)].repeat(100_000));
    let functions: Vec<_> = (0..20_000).map(|_| add_loop(&mut module, "", Some(node))).collect();
    module.strip_debug_info();
    let [.., before, last] = functions[..] else { unreachable!() };
    assert_eq!(loop_of(&module, before), loop_of(&module, last));
    assert_eq!(links(&module, loop_of(&module, last).unwrap()), [hint].repeat(100_000));
}

#[test]
fn a_debug_intrinsic_goes_with_its_calls_unless_something_else_uses_it() {
    for is_used in [false, true] {
        let mut module = Module::new();
        let ty = module.types.function(TypeId::VOID, &[]);
        let [f, intrinsic] = ["f", "llvm.dbg.stoppoint"].map(|name| module.add_function(name, ty));
        module.bundle_tags.push("tag".into());
        let mut code = module.build(f).unwrap();
        code.add(Op::Bundle(0), &[]).unwrap();
        code.call(intrinsic, &[]).unwrap();
        code.add(Op::Return, &[]).unwrap();
        drop(code);
        if is_used {
            module.add_variable("address", Value::Global(intrinsic));
        }
        assert_eq!(module.strip_debug_info(), if is_used { 1 } else { 2 });
        let module = Module::read(&bytes(&module)).unwrap();
        assert_eq!(module[f].body().unwrap().instructions().count(), 1);
        assert_eq!(module.find("llvm.dbg.stoppoint").is_some(), is_used);
    }
}
