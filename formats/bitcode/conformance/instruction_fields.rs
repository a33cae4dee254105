//! Opcodes, flags, operands and types agree with `llvm-dis-22`.
//!
//! Each record is spelled as LLVM's words. They must all be in LLVM's line, in order, and what else
//! is there must be no value, block or flag.

use opcodec::List;
use opcodec_bitcode::records::FunctionRecord as F;
use opcodec_bitcode::records::*;
use opcodec_bitcode::{Context, Reader, TypeShape};

use crate::compiled::LISTED;
use crate::words::{ANY_CONSTANT, Names, keyword, words};

const FLAGS: &str = "nuw nsw nusw inbounds exact disjoint nneg samesign fast nnan ninf nsz arcp \
    contract afn reassoc volatile atomic weak syncscope tail musttail notail cleanup fastcc";

macro_rules! line {
    ($($part:expr),* $(,)?) => { [$($part.to_string()),*].join(" ") };
}

fn when(is_set: bool, word: &str) -> &str {
    if is_set { word } else { "" }
}

fn each<T: Clone + for<'x> opcodec::Reborrow<At<'x> = T>, C: Copy + 'static>(
    list: List<'_, T, C>,
    spell: impl Fn(T) -> String,
) -> String {
    list.iter().map(spell).collect::<Vec<_>>().join(" ")
}

fn flags(flags: Option<Flags>) -> String {
    match flags {
        None => String::new(),
        Some(Flags::Wrap(wrap)) => keyword(&wrap),
        Some(Flags::FastMath(math)) => keyword(&math),
        Some(Flags::Exact(is_set)) => when(is_set, "exact").into(),
        Some(Flags::Disjoint(is_set)) => when(is_set, "disjoint").into(),
        Some(Flags::NonNegative(is_set)) => when(is_set, "nneg").into(),
        Some(Flags::SameSign(is_set)) => when(is_set, "samesign").into(),
        Some(other) => panic!("{other:?}"),
    }
}

fn math(math: Option<FastMath>) -> String {
    flags(math.map(Flags::FastMath))
}

fn align(alignment: Option<Alignment>) -> String {
    alignment.and_then(Alignment::bytes).map_or(String::new(), |bytes| line!("align", bytes))
}

/// The words of an instruction after its `=`, unless the record is no instruction.
fn instruction(record: F<'_>, bundles: &str, names: &Names, cx: &Context) -> Option<String> {
    let (ty, value, block) = (|ty| names.ty(ty), |id| names.value(id), |id| names.block(id));
    let typed = |it: TypedValue| line!(ty(cx.type_of_operand(it).unwrap()), value(it.id));
    let is_float = |it| match cx.types().shape(cx.type_of_operand(it).unwrap()) {
        TypeShape::Vector { element, .. } => cx.types().shape(element) == TypeShape::Float,
        shape => shape == TypeShape::Float,
    };
    let call =
        |convention, function: Option<TypeId>, callee: TypedValue, arguments: Arguments<'_>| {
            let parameters = cx.types().members(function.unwrap()).iter().zip(arguments.fixed);
            let fixed = parameters.map(|(&parameter, argument)| match argument {
                Argument::Value(id) => line!(ty(parameter), value(id)),
                _ => line!(ty(parameter), ANY_CONSTANT),
            });
            let (fixed, more) =
                (fixed.collect::<Vec<_>>().join(" "), arguments.variadic.unwrap_or_default());
            let convention = when(convention == CallingConvention::FAST, "fastcc");
            line!(
                convention,
                ty(function.unwrap()),
                value(callee.id),
                fixed,
                each(more, typed),
                bundles
            )
        };
    let unwind = |to: Option<BlockId>| line!("unwind", to.map_or("caller", block));
    Some(match record {
        F::Binary { lhs, rhs, opcode, flags: set, .. } => {
            let name = keyword(&opcode);
            let name = if is_float(lhs) { format!("f{}", &name[name.len() - 3..]) } else { name };
            line!(name, flags(set), typed(lhs), value(rhs))
        }
        F::Unary { value, opcode, flags, .. } => line!(keyword(&opcode), math(flags), typed(value)),
        F::Cast { value, ty: to, opcode, flags: set, .. } => {
            line!(keyword(&opcode), flags(set), typed(value), "to", ty(to))
        }
        F::Compare { lhs, rhs, predicate, flags: set, .. } => {
            let name = if is_float(lhs) { "fcmp" } else { "icmp" };
            line!(name, flags(set), keyword(&predicate), typed(lhs), value(rhs))
        }
        F::Select { if_true, if_false, condition, flags, .. } => {
            line!("select", math(flags), typed(condition), typed(if_true), value(if_false))
        }
        F::Freeze { value, .. } => line!("freeze", typed(value)),
        F::ExtractElement { vector, index, .. } => {
            line!("extractelement", typed(vector), typed(index))
        }
        F::InsertElement { vector, element, index, .. } => {
            line!("insertelement", typed(vector), value(element), typed(index))
        }
        F::ShuffleVector { lhs, rhs, mask, .. } => {
            line!("shufflevector", typed(lhs), value(rhs), typed(mask))
        }
        F::ExtractValue { aggregate, indices } => {
            line!("extractvalue", typed(aggregate), each(indices, |it| line!(it)))
        }
        F::InsertValue { aggregate, value, indices } => {
            line!("insertvalue", typed(aggregate), typed(value), each(indices, |it| line!(it)))
        }
        F::Gep { flags, source_type, base, indices } => line!(
            "getelementptr",
            keyword(&flags),
            ty(source_type),
            typed(base),
            each(indices, typed)
        ),
        F::Phi { ty: of, incoming, flags } => line!(
            "phi",
            math(flags),
            ty(of),
            each(incoming, |it| line!(value(it.value), block(it.block)))
        ),
        F::Alloca { ty: of, count, flags, address_space, .. } => {
            let count = when(value(count) != "1", value(count));
            let space = address_space.map_or(String::new(), |space| line!("addrspace", space));
            line!("alloca", ty(of), count, align(Some(flags.alignment())), space)
        }
        F::Load { pointer, ty: of, alignment, volatile, .. } => line!(
            "load",
            when(volatile, "volatile"),
            ty(of?),
            typed(pointer),
            align(Some(alignment))
        ),
        F::Store { pointer, value, alignment, volatile, .. } => line!(
            "store",
            when(volatile, "volatile"),
            typed(value),
            typed(pointer),
            align(Some(alignment))
        ),
        F::AtomicLoad { pointer, ty: of, alignment, volatile, ordering, scope, .. } => {
            let rest = line!(
                typed(pointer),
                names.scope(scope),
                keyword(&ordering),
                align(Some(alignment))
            );
            line!("load atomic", when(volatile, "volatile"), ty(of?), rest)
        }
        F::AtomicStore { pointer, value, alignment, volatile, ordering, scope, .. } => {
            let rest = line!(
                typed(pointer),
                names.scope(scope),
                keyword(&ordering),
                align(Some(alignment))
            );
            line!("store atomic", when(volatile, "volatile"), typed(value), rest)
        }
        F::Fence { ordering, scope, .. } => line!("fence", names.scope(scope), keyword(&ordering)),
        F::CmpXchg {
            pointer,
            expected,
            new,
            volatile,
            success,
            scope,
            failure,
            weak,
            alignment,
            ..
        } => {
            let operands = line!(typed(pointer), typed(expected), value(new), names.scope(scope));
            let rest = line!(keyword(&success), keyword(&failure), align(alignment));
            line!("cmpxchg", when(weak, "weak"), when(volatile, "volatile"), operands, rest)
        }
        F::AtomicRmw { pointer, value, opcode, volatile, ordering, scope, alignment, .. } => {
            let rest =
                line!(typed(value), names.scope(scope), keyword(&ordering), align(alignment));
            line!("atomicrmw", when(volatile, "volatile"), keyword(&opcode), typed(pointer), rest)
        }
        F::VaArg { list_type, list, ty: of, .. } => {
            line!("va_arg", ty(list_type), value(list), ty(of))
        }
        F::Call { flags, fast_math, function_type, callee, arguments, .. } => {
            let tail = if flags.must_tail { "musttail" } else { when(flags.tail, "tail") };
            let call = call(flags.convention, function_type, callee, arguments.get());
            line!(tail, when(flags.no_tail, "notail"), "call", math(fast_math), call)
        }
        F::Invoke { flags, normal, unwind: pad, function_type, callee, arguments, .. } => {
            line!(
                "invoke",
                call(flags.convention, function_type, callee, arguments.get()),
                block(normal),
                unwind(Some(pad))
            )
        }
        F::CallBranch { flags, default, indirect, function_type, callee, arguments, .. } => {
            let call = call(flags.convention, function_type, callee, arguments.get());
            line!("callbr", call, block(default), each(indirect, |it| line!(block(it))))
        }
        F::Return { value, .. } => line!("ret", value.map_or("void".to_owned(), typed)),
        F::Branch { target, condition: None, .. } => line!("br", block(target)),
        F::Branch { target, condition: Some(it), .. } => {
            line!("br", value(it.value), block(target), block(it.otherwise))
        }
        F::Switch { ty: of, value: tested, default, cases: Cases::Values(cases), .. } => {
            line!(
                "switch",
                ty(of),
                value(tested),
                block(default),
                each(cases, |it| line!(value(it.value), block(it.target)))
            )
        }
        F::IndirectBranch { ty: of, address, targets } => {
            line!("indirectbr", ty(of), value(address), each(targets, |it| line!(block(it))))
        }
        F::Unreachable { .. } => line!("unreachable"),
        F::Resume { value, .. } => line!("resume", typed(value)),
        F::LandingPad { ty: of, cleanup, clauses, .. } => {
            let clause = |clause| match clause {
                Clause::Catch(value) => line!("catch", typed(value)),
                Clause::Filter(value) => line!("filter", typed(value)),
            };
            line!("landingpad", ty(of), when(cleanup, "cleanup"), each(clauses, clause))
        }
        F::CleanupPad { parent, arguments, .. } => {
            line!("cleanuppad", value(parent), each(arguments, typed))
        }
        F::CatchPad { parent, arguments, .. } => {
            line!("catchpad", value(parent), each(arguments, typed))
        }
        F::CleanupReturn { pad, unwind: to, .. } => line!("cleanupret", value(pad), unwind(to)),
        F::CatchReturn { pad, target, .. } => line!("catchret", value(pad), block(target)),
        F::CatchSwitch { parent, handlers, unwind: to, .. } => {
            line!("catchswitch", value(parent), each(handlers, |it| line!(block(it))), unwind(to))
        }
        _ => return None,
    })
}

fn instructions(file: &[u8]) -> Vec<String> {
    let (mut reader, mut names) = (Reader::new(file).unwrap(), Names::default());
    let (strings, mut functions) =
        (reader.string_table().unwrap(), Names::of_functions(file).into_iter());
    let (mut lines, mut bundles, mut next) = (Vec::new(), String::new(), ValueId(0));
    while let Some(item) = reader.next().unwrap() {
        names.note(&item, strings);
        let defined = std::mem::replace(&mut next, item.context.next_value());
        match item.record {
            Some(Record::Function(F::DeclareBlocks { .. })) => {
                names.enter_function(functions.next().unwrap())
            }
            Some(Record::Function(F::OperandBundle { inputs, .. })) => {
                let input = |input| match input {
                    BundleInput::Value(value) => line!(names.value(value.id), ""),
                    BundleInput::Metadata(_) => line!("metadata", ""),
                };
                bundles += &each(inputs, input);
            }
            Some(Record::Function(record))
                if let Some(text) = instruction(record, &bundles, &names, item.context) =>
            {
                lines.push(line!(if defined == next { "" } else { names.value(defined) }, text));
                bundles.clear();
            }
            _ => {}
        }
    }
    lines
}

/// LLVM's instructions, each with the lines that continue it.
fn their_instructions(listing: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in
        listing.lines().filter(|line| line.starts_with("  ") && !line.starts_with("    #dbg"))
    {
        match line.starts_with("   ") || line.starts_with("  ]") {
            true => *lines.last_mut().unwrap() += line,
            false => lines.push(line.to_owned()),
        }
    }
    lines
}

fn agrees(ours: &str, theirs: &str) -> bool {
    let ours = words(ours);
    let is_exact = !ours.iter().any(|word| word == ANY_CONSTANT);
    let mut ours = ours.iter().filter(|word| *word != ANY_CONSTANT).peekable();
    let mut is_in_attribute = false;
    for word in words(theirs) {
        let is_needed = word.starts_with(['%', '@']) || FLAGS.split(' ').any(|flag| flag == word);
        if ours.next_if_eq(&&word).is_none() && is_exact && is_needed && !is_in_attribute {
            return false;
        }
        is_in_attribute = ["sret", "byval", "elementtype"].contains(&word.as_str());
    }
    ours.next().is_none()
}

#[test]
fn the_comparison_notices_differences() {
    let theirs = "%3 = add nsw i32 %1, 7, !dbg !4";
    assert!(agrees("%3 add nsw i32 %1 7", theirs));
    for wrong in
        ["%3 add i32 %1 7", "%3 add nsw i64 %1 7", "%3 add nsw i32 7 %1", "add nsw i32 %1 7"]
    {
        assert!(!agrees(wrong, theirs), "{wrong}");
    }
}

#[test]
fn instructions_agree_with_llvm_dis() {
    let mut count = 0;
    for (path, file, listing) in &*LISTED {
        let (ours, theirs) = (instructions(file), their_instructions(listing));
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert!(agrees(ours, theirs), "{}:\n{ours}\n{theirs}", path.display());
        }
        assert_eq!(ours.len(), theirs.len(), "{}", path.display());
        count += ours.len();
    }
    println!("{count} instructions agree");
    assert!(count > 3000, "{count}");
}

fn linkage(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::External => "",
        Linkage::Internal => "internal",
        Linkage::Private => "private",
        Linkage::Appending => "appending",
        Linkage::AvailableExternally => "available_externally",
        Linkage::WeakAny => "weak",
        Linkage::WeakOdr => "weak_odr",
        Linkage::LinkOnceAny => "linkonce",
        Linkage::LinkOnceOdr => "linkonce_odr",
        other => panic!("{other:?}"),
    }
}

#[test]
fn globals_agree_with_llvm_dis() {
    for (path, file, listing) in &*LISTED {
        let (mut reader, mut names) = (Reader::new(file).unwrap(), Names::default());
        let (strings, mut lines) = (reader.string_table().unwrap(), Vec::new());
        let seen = |it: Option<Visibility>| {
            it.as_ref().map(keyword).unwrap_or_default().replace("default", "")
        };
        let unnamed = |it| when(it == Some(UnnamedAddr::Global), "unnamed_addr");
        while let Some(item) = reader.next().unwrap() {
            names.note(&item, strings);
            let Some(Record::Module(record)) = item.record else { continue };
            let name = || names.value(ValueId(item.context.next_value().0 - 1));
            lines.push(match record {
                ModuleRecord::Triple { text } => line!("target triple", text),
                ModuleRecord::DataLayout { text } => line!("target datalayout", text),
                ModuleRecord::Variable {
                    ty,
                    flags,
                    linkage: how,
                    alignment,
                    visibility,
                    thread_local,
                    unnamed_addr,
                    ..
                } => {
                    let local =
                        when(thread_local.is_some_and(|it| it != ThreadLocal::No), "thread_local");
                    let kind = if flags.constant { "constant" } else { "global" };
                    line!(
                        name(),
                        linkage(how),
                        seen(visibility),
                        local,
                        unnamed(unnamed_addr),
                        kind,
                        names.ty(ty),
                        align(alignment)
                    )
                }
                ModuleRecord::Function {
                    ty,
                    is_declaration,
                    linkage: how,
                    alignment,
                    visibility,
                    unnamed_addr,
                    personality,
                    ..
                } => {
                    let kind = if is_declaration { "declare" } else { "define" };
                    let personality = when(personality != Some(Nullable::Null), "personality");
                    line!(
                        kind,
                        linkage(how),
                        seen(visibility),
                        names.ty(ty),
                        name(),
                        unnamed(unnamed_addr),
                        align(alignment),
                        personality
                    )
                }
                ModuleRecord::Alias { ty, aliasee, linkage: how, .. } => {
                    line!(name(), linkage(how), "alias", names.ty(ty), names.value(aliasee))
                }
                ModuleRecord::IFunc { resolver, .. } => {
                    line!(name(), "ifunc", names.value(resolver))
                }
                _ => continue,
            });
        }
        let theirs: Vec<_> =
            listing.lines().filter(|line| line.starts_with(['@', 'd', 't'])).collect();
        for ours in &lines {
            let partly = line!(ours, ANY_CONSTANT);
            assert!(
                theirs.iter().any(|theirs| agrees(&partly, theirs)),
                "{}: {ours}",
                path.display()
            );
        }
    }
}
