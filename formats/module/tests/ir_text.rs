//! LLVM's assembly, as far as Rust alone can judge it.

use std::io;

use opcodec_module::{
    Attachment, Attribute, BinaryOpcode, Call, CastOpcode, Constant, Error, Expression, Flags,
    GlobalId, LazyModule, Module, Op, Slot, Type, TypeId, Value,
};

const TALLY: &[u8] = include_bytes!("../../../examples/data/tally.bc");

fn expression(module: &mut Module, ty: TypeId, op: Op, operands: &[Value]) -> Value {
    let expression = Expression { op, flags: Flags::NONE, operands: operands.into() };
    module.constants.add(ty, Constant::Expression(expression.into()))
}

/// The address of a new variable, as a number.
fn address(module: &mut Module) -> Value {
    let zero = module.integer(TypeId::I8, 0);
    let variable = module.add_variable("x", zero);
    let op = Op::Cast { opcode: CastOpcode::PtrToInt, to: TypeId::I64 };
    expression(module, TypeId::I64, op, &[variable.into()])
}

fn function(module: &mut Module, name: &str, parameters: &[TypeId]) -> GlobalId {
    let ty = module.types.function(TypeId::I64, parameters);
    module.add_function(name, ty)
}

fn failure(module: &Module) -> String {
    let error = module.assembly().write_to(io::sink()).unwrap_err();
    error.downcast::<Error>().unwrap().to_string()
}

#[test]
fn the_parts_are_as_in_the_whole_in_any_order() {
    let module = Module::read(TALLY).unwrap();
    let (whole, assembly) = (module.to_string(), module.assembly());
    let mut count = 0;
    for (id, global) in Vec::from_iter(module.globals()).into_iter().rev() {
        assert!(whole.contains(&assembly.global(id).to_string()));
        for at in global.body().into_iter().flat_map(|body| body.instructions()) {
            assert!(whole.contains(&format!("  {}\n", assembly.instruction(id, at))));
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn a_graph_has_the_lines_of_the_assembly() {
    let whole = Module::read(TALLY).unwrap().to_string();
    let graphs = LazyModule::open(TALLY).unwrap().graphs(|_| true).unwrap();
    let lines = Vec::from_iter(graphs.iter().flat_map(|it| &it.blocks).flat_map(|it| &it.lines));
    assert!(lines.len() > 10);
    assert!(lines.iter().all(|line| whole.contains(&format!("{line}\n"))));
}

#[test]
fn no_name_can_break_the_text() {
    const EVIL: &str = "a\"\n\\\u{202e}";
    let mut module = Module::new();
    module.source_filename = Some(EVIL.into());
    (module.triple, module.data_layout) = (EVIL.into(), EVIL.into());
    let ty = module.types.add(Type::Opaque(EVIL.into()));
    let id = function(&mut module, EVIL, &[ty]);
    let text = Attribute::Text(EVIL.into(), Some(EVIL.into()));
    module[id].attributes = module.attributes.add([(Slot::FUNCTION, text)]);
    module[id].section = Some(std::sync::Arc::new(EVIL.into()));
    module.metadata.named.push((EVIL.into(), Vec::new()));
    let text = module.to_string().replace(r"a\22\0A\\\E2\80\AE", "E");
    let expected = r#"; ModuleID = 'E'
source_filename = "E"
target datalayout = "E"
target triple = "E"

%"E" = type opaque

declare i64 @"E"(%"E") #0 section "E"

attributes #0 = { "E"="E" }

!a\22\0A\5C\E2\80\AE = !{}
"#;
    assert_eq!(text, expected);
}

#[test]
fn a_name_that_is_taken_or_has_a_nul_gives_way_to_a_number() {
    let mut module = Module::new();
    let types = ["t", "t", "\0"].map(|name| module.types.add(Type::Opaque(name.into())));
    let id = function(&mut module, "f", &types);
    let zero = module.integer(TypeId::I64, 0);
    let mut code = module.build(id).unwrap();
    code.add(Op::Return, &[zero]).unwrap();
    for (index, name) in (0..).zip(["v", "v", "\0"]) {
        code.body.set_name(Value::Argument(index), name.as_bytes());
    }
    drop(code);
    assert!(module.to_string().contains("define i64 @f(%t %v, %0 %0, %1 %1) {"));
}

#[test]
fn deep_types_and_constants_end_in_an_error() {
    let nested = |depth| {
        let mut module = Module::new();
        let ty = (0..depth).fold(TypeId::I8, |ty, _| module.types.array(1, ty));
        let zero = module.null(ty);
        module.add_variable("deep", zero);
        module
    };
    assert!(nested(255).to_string().ends_with("]]] zeroinitializer\n"));
    let message = "in @deep: a type or constant is nested over 256 deep";
    assert_eq!(failure(&nested(100_000)), message);
    assert!(nested(256).to_string().ends_with(&format!("<error: {message}>")));

    let mut module = Module::new();
    let start = address(&mut module);
    let add =
        |sum, _| expression(&mut module, TypeId::I64, Op::Binary(BinaryOpcode::Add), &[sum, start]);
    let sum = (0..100_000).fold(start, add);
    module.add_variable("deep", sum);
    assert_eq!(failure(&module), message);
}

#[test]
fn a_text_that_doubles_at_each_level_ends_in_an_error() {
    let mut module = Module::new();
    let ty = (0..100).fold(TypeId::I8, |ty, _| module.types.structure(&[ty, ty]));
    let zero = module.null(ty);
    module.add_variable("wide", zero);
    assert!(failure(&module).starts_with("in @wide: the text grows past the limit"));
}

#[test]
fn metadata_and_named_structs_can_be_of_any_depth() {
    let mut module = Module::new();
    let node = (0..100_000).fold(None, |inner, _| Some(module.metadata.tuple(&[inner])));
    module.metadata.named.push(("chain".into(), Vec::from_iter(node)));
    let wrap = |ty, _| {
        module.types.add(Type::Struct { name: Some("".into()), fields: [ty].into(), packed: false })
    };
    let ty = (0..100_000).fold(TypeId::I8, wrap);
    function(&mut module, "f", &[ty]);
    let text = module.to_string();
    assert!(text.contains("\n%99999 = type { i8 }\n") && text.ends_with("\n!99999 = !{null}\n"));
}

#[test]
fn a_very_wide_integer_is_in_hexadecimal() {
    let mut module = Module::new();
    let ty = module.types.integer(64 * 257);
    let ones = module.integer(ty, -1);
    module.add_variable("ones", ones);
    assert!(module.to_string().ends_with(&format!(" u0x{}\n", "F".repeat(16 * 257))));
}

#[test]
fn an_expression_that_llvm_22_lacks_becomes_an_instruction_before_its_use() {
    let mut module = Module::new();
    let start = address(&mut module);
    let square =
        expression(&mut module, TypeId::I64, Op::Binary(BinaryOpcode::Mul), &[start, start]);
    let id = function(&mut module, "f", &[]);
    let mut code = module.build(id).unwrap();
    let (entry, end) = (code.block, code.add_block());
    code.jump(end).unwrap();
    code.block = end;
    let merged = code.add(Op::Phi(TypeId::I64), &[square, entry.into()]).unwrap();
    code.add(Op::Return, &[merged]).unwrap();
    drop(code);
    let text = module.assembly().global(id).to_string();
    let lines = Vec::from_iter(text.lines().map(str::trim));
    assert_eq!(lines[1], "%1 = mul i64 ptrtoint (ptr @x to i64), ptrtoint (ptr @x to i64)");
    assert_eq!([lines[2], lines[5]], ["br label %2", "%3 = phi i64 [ %1, %0 ]"]);
}

#[test]
fn what_raising_leaves_out_or_cannot_do_is_in_a_comment() {
    let mut module = Module::new();
    module.data_layout = "i8:32".into();
    assert!(module.to_string().contains("\n; Left out: alignment of i8 in the data layout (1)\n"));
    address(&mut module);
    let text = module.to_string();
    assert!(
        text.contains("\n; Not raised to LLVM 22: in @x: ") && text.ends_with("@x = global i8 0\n")
    );
}

#[test]
fn the_text_is_written_in_pieces_until_the_writer_fails() {
    struct Full(Vec<usize>);
    impl io::Write for Full {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.push(bytes.len());
            if self.0.len() < 3 { Ok(bytes.len()) } else { Err(io::ErrorKind::StorageFull.into()) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut module = Module::new();
    let text = module.string(&vec![b'a'; 1 << 22]);
    module.add_variable("long", text);
    let mut out = Full(Vec::new());
    let error = module.assembly().write_to(&mut out).unwrap_err();
    assert_eq!((error.kind(), out.0.len()), (io::ErrorKind::StorageFull, 3));
    assert!(out.0.iter().all(|&length| length < 1 << 17));
}

/// So large a module is printed on two threads, and a single function never is.
#[test]
fn a_large_module_has_the_text_of_its_parts() {
    let mut module = Module::new();
    let (kind, zero) = (module.metadata.kind("note"), module.integer(TypeId::I64, 0));
    let ty = module.types.function(TypeId::VOID, &[TypeId::METADATA]);
    let sink = module.add_function("sink", ty);
    module.bundle_tags.push("tag".into());
    for index in 0..10_000 {
        let id = function(&mut module, &format!("f{index}"), &[]);
        let nodes = [(); 4].map(|()| module.metadata.distinct_tuple(&[]));
        let text = Attribute::Text(module[id].name.clone(), None);
        let attributes = module.attributes.add([(Slot::FUNCTION, text)]);
        module[id].attachments.push(Attachment { kind, node: nodes[3] });
        let mut code = module.build(id).unwrap();
        code.add(Op::Bundle(0), &[Value::Metadata(nodes[2])]).unwrap();
        let call = Op::Call(Call { attributes, ..Call::new(ty) });
        let call =
            code.add_with(call, Flags::NONE, &[sink.into(), Value::Metadata(nodes[1])]).unwrap();
        code.body.attach(call, Attachment { kind, node: nodes[0] });
        code.add(Op::Return, &[zero]).unwrap();
    }
    let (whole, assembly) = (module.to_string(), module.assembly());
    let parts =
        String::from_iter(module.globals().map(|(id, _)| format!("\n{}", assembly.global(id))));
    assert!(whole.starts_with(&format!("; ModuleID = ''\n{parts}\nattributes #0 = ")));
    assert!(whole.ends_with("\n!39999 = distinct !{}\n"));
    drop(assembly);

    // Whichever thread meets a limit, the error is the same.
    let deep = (0..300).fold(TypeId::I8, |ty, _| module.types.array(1, ty));
    let prefix = module.null(deep);
    for name in ["f3000", "f2500", "f2000", "f1500", "f1000"] {
        let id = module.find(name).unwrap();
        module[id].function_mut().unwrap().prefix = Some(prefix);
        assert!(failure(&module).starts_with(&format!("in @{name}: a type or constant is nested")));
    }
}
