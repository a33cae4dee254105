//! Aliases, and the attributes and types of dialects.
//!
//! Only a dialect knows what its brackets hold. MLIR compares them as text if the dialect is not
//! registered, and so does this module. The dialects that come with MLIR are always registered, so
//! their white space does not count.

use super::scan::Parser;
use super::terms::{Attribute, Shape, Terms, Type, TypeShape, is_identifier_byte};
use crate::error::{Error, Result, ensure};

const UPSTREAM_DIALECTS: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async \
    bufferization cf complex dlti emitc func gpu index irdl linalg llvm math memref ml_program \
    mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf shape shard smt sparse_tensor spirv \
    tensor tosa transform ub vector wasmssa x86vector xegpu xevm";

/// The attributes that are sets of flags, in any order.
const FLAG_SETS: [&str; 4] =
    ["#arith.fastmath<", "#arith.overflow<", "#llvm.fastmath<", "#llvm.overflow<"];
const FAST_MATH_FLAGS: &str = "afn,arcp,contract,ninf,nnan,nsz,reassoc";

/// Whether the op, attribute or type called `name` is from a dialect that comes with MLIR.
pub(crate) fn is_upstream(name: &str) -> bool {
    let dialect = name.split(['.', '<']).next();
    UPSTREAM_DIALECTS.split(' ').any(|known| Some(known) == dialect)
}

impl Parser<'_, '_> {
    /// `#name = attribute` or `!name = type`.
    pub(crate) fn alias_definition(&mut self, sigil: u8) -> Result<()> {
        let start = self.offset();
        let name = self.sigil_name(sigil)?;
        ensure!(!name.contains('.'), at start, "a name with a `.` belongs to a dialect");
        self.expect("=")?;
        let meaning = if sigil == b'!' { self.ty()?.0 } else { self.attribute()? };
        let is_new = self.aliases.insert(name, meaning).is_none();
        ensure!(is_new, at start, "`{name}` is defined twice");
        Ok(())
    }

    /// An alias, or an attribute or type of a dialect.
    pub(super) fn alias_or_dialect(&mut self, sigil: u8) -> Result<Attribute> {
        let name = self.sigil_name(sigil)?;
        let has_brackets = self.byte_at(0) == Some(b'<');
        if !has_brackets && !name.contains('.') {
            let meaning = self.aliases.get(name).copied();
            return meaning.ok_or_else(|| Error::new(format_args!("`{name}` is not defined")));
        }
        let mut text = name.to_owned();
        if has_brackets {
            self.copy_balanced(&mut text)?;
        }
        let symbol_length = text.len();
        let ty = if sigil == b'#' { self.type_suffix(&mut text)? } else { None };
        if let Some(known) = self.terms.known(&text) {
            return Ok(known);
        }
        let (symbol, suffix) = text.split_at(symbol_length);
        let (dialect, body) = match name.split_once('.') {
            Some((dialect, _)) => (dialect, &symbol[dialect.len() + 1..]),
            None => (name, &symbol[name.len() + 1..symbol.len() - 1]),
        };
        let is_name = |rest: &str| {
            rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && !rest.contains('-')
        };
        self.check(is_name(&dialect[1..]), "this is no name of a dialect")?;
        self.check(&dialect[1..] != "builtin", "the builtin dialect has no such syntax")?;
        let text = if needs_no_brackets(body, self.terms) {
            format!("{dialect}.{body}{suffix}")
        } else {
            format!("{dialect}<{body}>{suffix}")
        };
        Ok(self.terms.dialect_term(&text, ty))
    }
}

impl Terms {
    fn dialect_term(&mut self, text: &str, ty: Option<Type>) -> Attribute {
        let is_type = text.starts_with('!');
        let shape = || if is_type { Shape::Type(TypeShape::Dialect) } else { Shape::Dialect };
        if !is_upstream(&text[1..]) {
            return self.intern(text, ty.or((!is_type).then_some(Type::NONE)), shape);
        }
        let tokens = with_sorted_flags(without_spaces(text));
        if let Some(&known) = self.by_tokens.get(tokens.as_str()) {
            return known;
        }
        self.has_file_local |= tokens.contains("distinct[") || tokens.contains("dense_resource<");
        let attribute = self.intern(text, ty, shape);
        self.by_tokens.insert(tokens.into(), attribute);
        attribute
    }
}

/// Whether `#dialect<body>` can be written as `#dialect.body`: a name, and at most one `<...>`.
fn needs_no_brackets(body: &str, terms: &mut Terms) -> bool {
    let rest = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._".contains(c));
    let mut parser = Parser::new(rest, terms);
    let is_closed = !rest.starts_with('<') || parser.balanced(|_, _| ()).is_ok();
    body.starts_with(|first: char| first.is_ascii_alphabetic())
        && is_closed
        && parser.since(0).len() == rest.len()
}

/// `text` without white space, except in strings and one space between two words.
fn without_spaces(text: &str) -> String {
    let is_word = |byte: Option<u8>| byte.is_some_and(is_identifier_byte);
    let mut tokens = String::with_capacity(text.len());
    let (mut in_string, mut copied) = (false, 0);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => drop(bytes.next()),
            ..=b' ' if !in_string => {
                tokens.push_str(&text[copied..at]);
                copied = at + 1;
                if is_word(text.as_bytes().get(copied).copied())
                    && is_word(tokens.bytes().next_back())
                {
                    tokens.push(' ');
                }
            }
            _ => {}
        }
    }
    tokens + &text[copied..]
}

fn with_sorted_flags(tokens: String) -> String {
    let Some(opening) = FLAG_SETS.iter().find(|&opening| tokens.starts_with(opening)) else {
        return tokens;
    };
    let written = tokens[opening.len()..].trim_end_matches('>').split(',');
    let expanded = written.map(|flag| if flag == "fast" { FAST_MATH_FLAGS } else { flag });
    let mut flags: Vec<_> = expanded.flat_map(|flags| flags.split(',')).collect();
    flags.retain(|&flag| flag != "none");
    flags.sort_unstable();
    flags.dedup();
    format!("{opening}{}>", flags.join(","))
}
