//! The symbols of a module, as a linker sees them.

use crate::{
    CallingConvention, CastOpcode, Constant, DllStorage, Global, GlobalId, GlobalKind, Linkage,
    Module, Name, Op, Value,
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
    /// Its symbols, in the order of its globals. It needs no body to be loaded.
    ///
    /// Private globals and those that LLVM reserves have none. Inline assembly is not searched.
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
        let is_darwin = self.is_darwin();
        let symbol = |(id, global): (GlobalId, &Global)| {
            let given = numbers.get(&id).map(|number: &u32| format!("__unnamed_{number}"));
            let name = self.decorated(
                global,
                given.as_ref().map_or(&global.name, String::as_bytes),
                style,
            );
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

    /// What Windows puts after the name of a function that clears the stack itself. An aggregate
    /// counts as one word, as its size would take the whole data layout.
    fn argument_bytes(&self, function: &Global) -> u64 {
        let (types, word) = (&self.types, u64::from(self.pointer_bits(0).div_ceil(8)));
        let size = |ty| {
            types.scalar_bits(ty).map_or(word, |bits| {
                (u64::from(bits) * types.member_count(ty).unwrap_or(1))
                    .div_ceil(8)
                    .next_multiple_of(word)
            })
        };
        types[function.value_type].parts().skip(1).map(size).fold(0, u64::saturating_add)
    }

    /// `style` is the data layout's way of mangling names.
    fn decorated(&self, global: &Global, name: &[u8], style: &str) -> Name {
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
        let suffix = if mark.is_empty() {
            String::new()
        } else {
            format!("{mark}{}", self.argument_bytes(global))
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
