//! The symbols of a module, as a linker sees them.

use std::cell::OnceCell;

use crate::{
    Attribute, AttributeKind, CallingConvention, CastOpcode, Constant, DllStorage, FloatKind,
    Global, GlobalId, GlobalKind, Linkage, Module, Name, Op, Type, Value,
};

/// A name that a module defines or needs.
///
/// ```
/// use opcodec_module::{Module, TypeId};
///
/// let mut module = Module::new();
/// module.data_layout = "e-m:o".into();
/// let ty = module.types.function(TypeId::VOID, &[]);
/// module.add_function("abort", ty);
///
/// let symbol = module.symbols().pop().unwrap();
/// assert_eq!((symbol.letter, symbol.name), ('U', "_abort".into()));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// As the object file would spell it.
    pub name: Name,
    /// Its sort, as `nm` has it: `T` for code, `D` for data, `U` if it is undefined, and so on.
    pub letter: char,
    /// The global that it stands for.
    pub global: GlobalId,
}

impl Module {
    /// The symbols of its globals, in their order. It needs no body to be loaded.
    ///
    /// Private globals and those that LLVM reserves have none.
    /// [`LazyModule::assembly_symbols`](crate::LazyModule::assembly_symbols) has those of inline
    /// assembly.
    pub fn symbols(&self) -> Vec<Symbol> {
        let is_code = self.code_addresses();
        let style =
            self.layout_parts().find_map(|part| part.strip_prefix("m:")).unwrap_or_default();
        let is_hidden = |global: &Global| {
            global.linkage == Linkage::Private
                || global.name.starts_with(b"llvm.")
                || matches!(global.kind, GlobalKind::Variable(_))
                    && global.section.as_ref().is_some_and(|it| **it == "llvm.metadata")
        };
        let mut unnamed: Vec<_> =
            self.globals().filter(|(_, it)| it.name.is_empty() && !is_hidden(it)).collect();
        unnamed.sort_by_key(|(_, global)| global.function().is_none());
        let numbers: foldhash::HashMap<_, _> = unnamed.iter().map(|(id, _)| *id).zip(1..).collect();
        let (is_darwin, sizes) = (self.is_darwin(), OnceCell::new());
        let symbol = |(id, global): (GlobalId, &Global)| {
            let given = numbers.get(&id).map(|number: &u32| format!("__unnamed_{number}"));
            let name = given.as_ref().map_or(&*global.name, String::as_bytes);
            let name = self.decorated(global, name, style, &sizes);
            Symbol { name, letter: letter(global, is_code[id.index()], is_darwin), global: id }
        };
        self.globals().filter(|(_, global)| !is_hidden(global)).map(symbol).collect()
    }

    /// For each global, whether it is a function or leads to one.
    fn code_addresses(&self) -> Vec<bool> {
        let (mut known, mut chain) = (foldhash::HashMap::default(), Vec::new());
        let mut is_code = |mut value: Value| {
            let answer = loop {
                if let Some(&answer) = known.get(&value) {
                    break answer;
                }
                known.insert(value, false);
                chain.push(value);
                value = match (value, self.constants.get(value)) {
                    (Value::Global(id), _) => match self[id].kind {
                        GlobalKind::Alias(target) => target,
                        ref kind => break !matches!(kind, GlobalKind::Variable(_)),
                    },
                    (_, Some(Constant::Expression(it))) => match (it.op, it.operands.first()) {
                        (Op::Cast { opcode: CastOpcode::AddrSpaceCast, .. }, _) | (_, None) => {
                            break false;
                        }
                        (_, Some(&base)) => base,
                    },
                    _ => break false,
                };
            };
            known.extend(chain.drain(..).map(|link| (link, answer)));
            answer
        };
        (0..self.globals.len()).map(|index| is_code(GlobalId::at(index).into())).collect()
    }

    /// The size and alignment of each type, in bytes, as Windows lays it out.
    fn windows_sizes(&self) -> Vec<(u64, u64)> {
        let (types, word) = (&self.types, u64::from(self.pointer_bits(0)));
        let long_double = self.layout_parts().find_map(|it| it.strip_prefix("f80:")?.parse().ok());
        let padded = |size: u64, to: u64| size.checked_next_multiple_of(to).unwrap_or(size);
        types.bottom_up(|id, sizes: &[(u64, u64)]| {
            let bits = types.scalar_bits(id).map_or(word, u64::from);
            let bytes = (bits * types.lanes(id).map_or(1, |it| u64::from(it.0))).div_ceil(8);
            let (size, alignment) = match &types[id] {
                Type::Array { length, element } => {
                    let (size, alignment) = sizes[element.index()];
                    (length.saturating_mul(size), alignment)
                }
                Type::Struct { fields, packed, .. } => {
                    fields.iter().fold((0, 1), |(end, most), field| {
                        let (size, alignment) = sizes[field.index()];
                        let alignment = if *packed { 1 } else { alignment };
                        (padded(end, alignment).saturating_add(size), alignment.max(most))
                    })
                }
                Type::Float(FloatKind::X86Fp80) => (bytes, long_double.unwrap_or(128u64) / 8),
                Type::Vector { .. } => (bytes, bytes.next_power_of_two()),
                _ => (bytes, bytes.next_power_of_two().min(16)),
            };
            (padded(size, alignment), alignment)
        })
    }

    /// What Windows puts after the name of a function that clears the stack itself. One that
    /// takes further arguments after its own has none.
    fn argument_bytes(&self, function: &Global, sizes: &[(u64, u64)]) -> Option<u64> {
        use AttributeKind::{ByVal, InAlloca, Preallocated, StructRet};
        let Type::Function { parameters, variadic, .. } = &self.types[function.value_type] else {
            return None;
        };
        let mut passed: Vec<_> = parameters.iter().copied().map(Some).collect();
        for (slot, attribute) in self.attributes.iter(function.attributes) {
            match (passed.get_mut(slot.0.wrapping_sub(1) as usize), attribute) {
                (Some(ty), Attribute::Type(StructRet, _)) => *ty = None,
                (Some(ty), Attribute::Type(ByVal | InAlloca | Preallocated, it)) => *ty = Some(*it),
                _ => {}
            }
        }
        let word = u64::from(self.pointer_bits(0).div_ceil(8));
        let words = passed.iter().flatten().map(|ty| sizes[ty.index()].0.div_ceil(word));
        let is_open = *variadic && passed.iter().any(Option::is_some);
        (!is_open).then(|| words.fold(0, u64::saturating_add).saturating_mul(word))
    }

    /// `style` is the data layout's way of mangling names.
    fn decorated(
        &self,
        global: &Global,
        name: &[u8],
        style: &str,
        sizes: &OnceCell<Vec<(u64, u64)>>,
    ) -> Name {
        const STDCALL: CallingConvention = CallingConvention(64);
        const FASTCALL: CallingConvention = CallingConvention(65);
        const VECTORCALL: CallingConvention = CallingConvention(80);
        let convention = global.function().map(|function| function.convention);
        let (prefix, mark) = match (name, style, convention) {
            ([1, ..], ..) | ([b'?', ..], "x" | "w", _) => ("", ""),
            (_, _, Some(VECTORCALL)) => ("", "@@"),
            (_, "x", Some(FASTCALL)) => ("@", "@"),
            (_, "x", Some(STDCALL)) => ("_", "@"),
            (_, "x" | "o", _) => ("_", ""),
            _ => ("", ""),
        };
        let count = || self.argument_bytes(global, sizes.get_or_init(|| self.windows_sizes()));
        let suffix = match (!mark.is_empty()).then(count).flatten() {
            Some(bytes) => format!("{mark}{bytes}"),
            None => mark.get(1..).unwrap_or_default().to_owned(),
        };
        let import = if global.dll_storage == DllStorage::Import { "__imp_" } else { "" };
        let name = name.strip_prefix(&[1]).unwrap_or(name);
        [import.as_bytes(), prefix.as_bytes(), name, suffix.as_bytes()].concat()[..].into()
    }
}

fn letter(global: &Global, is_code: bool, is_darwin: bool) -> char {
    let is_constant = matches!(&global.kind, GlobalKind::Variable(variable) if variable.constant);
    let letter = match global.linkage {
        Linkage::ExternalWeak => return 'w',
        _ if global.is_declaration() => return if global.linkage.is_weak() { 'w' } else { 'U' },
        Linkage::AvailableExternally => 'U',
        Linkage::Common => 'C',
        linkage if linkage.is_weak() => 'W',
        _ if is_code => 'T',
        _ if is_constant && is_darwin => 'S',
        _ => 'D',
    };
    if global.linkage.is_local() { letter.to_ascii_lowercase() } else { letter }
}
