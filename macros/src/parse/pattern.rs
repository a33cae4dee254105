//! The text of a bit pattern, and the attributes that hold patterns.

use darling::FromMeta;
use proc_macro2::{Ident, Span};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Lit, LitStr, Meta, MetaNameValue, Result, Token};

use super::values::{FromValue, evaluate_signed, ungrouped};

/// The name of bits that are ignored.
pub(crate) const IGNORED: &str = "_";
/// The word that stands for extension words.
pub(crate) const GAP: &str = "..";

/// The value of `bits`: a variant's forms.
#[derive(Clone)]
pub(crate) struct Forms(pub(crate) Vec<Form>);

#[derive(Clone)]
pub(crate) enum Form {
    Text(Text),
    Layout { name: Ident, arguments: Vec<Argument> },
}

/// What a use of a layout puts in the place of one of its names.
#[derive(Clone)]
pub(crate) struct Argument {
    /// Without it, the next name that is no field.
    pub(crate) name: Option<Ident>,
    pub(crate) value: Term,
    pub(crate) span: Span,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Term {
    Number(i128),
    Name(String),
}

impl Term {
    pub(crate) fn is_ignored(&self) -> bool {
        matches!(self, Self::Name(name) if name == IGNORED)
    }

    /// Its name, unless it is a number or is ignored.
    pub(crate) fn field(&self) -> Option<&String> {
        match self {
            Self::Name(name) if name != IGNORED => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Text {
    /// Each word's parts, from its highest bit down.
    pub(crate) words: Vec<Vec<Part>>,
    /// The index of each word that follows a `..`.
    pub(crate) gaps: Vec<usize>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) span: Span,
}

/// The bits `low..low + width` of a number or a field.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) of: Term,
    pub(crate) low: u32,
    pub(crate) width: u32,
    /// What is added to the field's stored bits.
    pub(crate) bias: Option<i128>,
    /// Whether it lies in the same bits as the part before it.
    pub(crate) is_shared: bool,
}

/// `name=term` or `name!=number`.
#[derive(Clone)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) equal: bool,
    pub(crate) term: Term,
}

impl FromValue for Forms {
    const EXAMPLE: &'static str = "\"0110 rd:4\"";

    fn from_value(value: &Expr) -> Result<Self> {
        match value {
            Expr::Array(array) if !array.elems.is_empty() => {
                array.elems.iter().map(form).collect::<Result<_>>().map(Self)
            }
            _ => Ok(Self(vec![form(value)?])),
        }
    }
}

fn form(value: &Expr) -> Result<Form> {
    let misshapen = || {
        let message = "expected a pattern in quotes, a layout such as `R(funct = 3)`, or an array \
                       of them";
        Error::new_spanned(value, message)
    };
    match ungrouped(value) {
        Expr::Lit(ExprLit { lit: Lit::Str(source), .. }) => text(source).map(Form::Text),
        Expr::Call(call) => Ok(Form::Layout {
            name: name_in(&call.func).ok_or_else(misshapen)?,
            arguments: call.args.iter().map(argument).collect::<Result<_>>()?,
        }),
        other => {
            Ok(Form::Layout { name: name_in(other).ok_or_else(misshapen)?, arguments: Vec::new() })
        }
    }
}

fn name_in(expr: &Expr) -> Option<Ident> {
    let Expr::Path(path) = ungrouped(expr) else { return None };
    path.path.get_ident().map(syn::ext::IdentExt::unraw)
}

fn argument(expr: &Expr) -> Result<Argument> {
    let (name, value) = match ungrouped(expr) {
        Expr::Assign(pair) => (Some(FromValue::from_value(&pair.left)?), &*pair.right),
        value => (None, value),
    };
    let term = match name_in(value) {
        Some(field) => Term::Name(field.to_string()),
        None if matches!(ungrouped(value), Expr::Infer(_)) => Term::Name(IGNORED.to_owned()),
        None => Term::Number(evaluate_signed(value)?),
    };
    Ok(Argument { name, value: term, span: value.span() })
}

/// The value of `layout(Name = forms, ...)`.
pub(crate) struct Layouts(pub(crate) Vec<(Ident, Vec<Text>)>);

impl FromMeta for Layouts {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let misshapen = |span| Error::new(span, "write `layout(Name = \"pattern\")`");
        let list = meta.require_list().map_err(|_| misshapen(meta.span()))?;
        let pairs = list.parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated);
        let layout = |pair: MetaNameValue| {
            let name = pair.path.get_ident().ok_or_else(|| misshapen(pair.path.span()))?;
            let texts =
                Forms::from_value(ungrouped(&pair.value))?.0.into_iter().map(|form| match form {
                    Form::Text(text) => Ok(text),
                    Form::Layout { name, .. } => Err(misshapen(name.span())),
                });
            Ok((name.clone(), texts.collect::<Result<_>>()?))
        };
        let pairs = pairs.map_err(|error| misshapen(error.span()))?;
        Ok(Self(pairs.into_iter().map(layout).collect::<Result<_>>()?))
    }
}

fn text(source: &LitStr) -> Result<Text> {
    let span = source.span();
    let mut text = Text { words: Vec::new(), gaps: Vec::new(), rules: Vec::new(), span };
    for word in source.value().split(',') {
        text.add_word(word).map_err(|why| Error::new(span, why))?;
    }
    // Extension words follow the pattern anyway.
    text.gaps.pop_if(|gap| *gap == text.words.len());
    Ok(text)
}

impl Text {
    fn add_word(&mut self, word: &str) -> std::result::Result<(), String> {
        let (gaps, tokens): (Vec<_>, Vec<_>) = word.split_whitespace().partition(|it| *it == GAP);
        let mut parts = Vec::new();
        for token in tokens {
            let read = match rule(token) {
                Some(rule) => rule.map(|rule| self.rules.push(rule)),
                None if token.contains('=') => shared_parts(token).map(|more| parts.extend(more)),
                None => parts_in(token).map(|more| parts.extend(more)),
            };
            read.map_err(|why| format!("in `{token}`: {why}"))?;
        }
        let stored = parts.iter().filter(|part| !part.is_shared);
        match (gaps.len(), stored.map(|part| u64::from(part.width)).sum()) {
            (0, 1..=64u64) => self.words.push(parts),
            (0, width) => {
                return Err(format!(
                    "a word has 1 to 64 bits, and one here has {width}; commas part the words"
                ));
            }
            (1, 0) if self.words.len() > self.gaps.last().copied().unwrap_or(0) => {
                self.gaps.push(self.words.len());
            }
            (1, 0) => return Err("`..` must follow a word of bits; move it, or remove it".into()),
            _ => return Err("`..` is a word by itself; put commas around it".into()),
        }
        Ok(())
    }
}

type Read<T> = std::result::Result<T, &'static str>;

const TOKENS: &str = "expected bits such as `0110` or `0x33:7`, a field such as `rd:5`, \
                      `imm[12|10:5]` or `c:8-127`, or a rule such as `rd=0`, `rd=rs` or `rd!=0`";

fn rule(token: &str) -> Option<Read<Rule>> {
    let (name, term_text) = token.split_once('=')?;
    if name.contains([':', '[']) {
        return None;
    }
    let (name, equal) = name.strip_suffix('!').map_or((name, true), |name| (name, false));
    Some(match (term(name), term(term_text)) {
        (Ok(Term::Name(_)), Ok(Term::Name(_))) if !equal => Err("`!=` takes a number"),
        (Ok(Term::Name(name)), Ok(term)) => Ok(Rule { name, equal, term }),
        _ => Err(TOKENS),
    })
}

/// The parts of `rd[5]=rn[5]`.
fn shared_parts(token: &str) -> Read<Vec<Part>> {
    const SIDES: &str = "shared bits have one slice of a field on each side, as in `rd[5]=rn[5]`";
    let mut parts: Vec<Part> = Vec::new();
    for side in token.split('=') {
        let Ok(Ok([part])) = parts_in(side).map(<[Part; 1]>::try_from) else { return Err(SIDES) };
        if part.of.field().is_none() {
            return Err(SIDES);
        }
        if parts.first().is_some_and(|first| first.width != part.width) {
            return Err("these slices share their bits; give them one width");
        }
        parts.push(Part { is_shared: !parts.is_empty(), ..part });
    }
    Ok(parts)
}

fn parts_in(token: &str) -> Read<Vec<Part>> {
    let digits = token.replace('_', "");
    if !digits.is_empty() && digits.bytes().all(|digit| matches!(digit, b'0' | b'1')) {
        let value = u64::from_str_radix(&digits, 2).map_err(|_| "a word has at most 64 bits")?;
        let width = u32::try_from(digits.len()).unwrap_or(u32::MAX);
        let of = Term::Number(value.into());
        return Ok(vec![Part { of, low: 0, width, bias: None, is_shared: false }]);
    }
    let (body, bias) = match token.find(['+', '-']) {
        Some(sign) => (&token[..sign], Some(number(&token[sign..])?)),
        None => (token, None),
    };
    let (of, ranges) = match body.strip_suffix(']').and_then(|body| body.split_once('[')) {
        Some((name, slices)) => (term(name)?, slices.split('|').map(slice).collect::<Read<_>>()?),
        None => {
            let (name, width) = body.split_once(':').ok_or(TOKENS)?;
            let width = width.parse().ok().filter(|width| (1..=64).contains(width));
            (term(name)?, vec![(0, width.ok_or("a width is from 1 to 64")?)])
        }
    };
    if let Term::Number(value) = of {
        let ([(0, width)], None) = (&ranges[..], bias) else { return Err(TOKENS) };
        if value >> width != 0 {
            return Err("the number does not fit in its width");
        }
    }
    if of.is_ignored() && (bias.is_some() || body.ends_with(']')) {
        return Err("ignored bits have only a width, as in `_:5`");
    }
    let part = |(low, width)| Part { of: of.clone(), low, width, bias, is_shared: false };
    Ok(ranges.into_iter().map(part).collect())
}

/// The lowest bit and the width of `high:low`, or of one bit.
fn slice(text: &str) -> Read<(u32, u32)> {
    let (high, low) = text.split_once(':').unwrap_or((text, text));
    match (high.parse::<u32>(), low.parse::<u32>()) {
        (Ok(high), Ok(low)) if low <= high && high < 64 => Ok((low, high - low + 1)),
        _ => Err("a slice is `high:low` or one bit, from 63 down to 0"),
    }
}

fn term(text: &str) -> Read<Term> {
    let is_name = text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|each| each.is_alphanumeric() || each == '_');
    if is_name { Ok(Term::Name(text.to_owned())) } else { number(text).map(Term::Number) }
}

fn number(text: &str) -> Read<i128> {
    let literal = syn::parse_str::<syn::LitInt>(text.strip_prefix('+').unwrap_or(text));
    let literal = literal.ok().filter(|literal| literal.suffix().is_empty()).ok_or(TOKENS)?;
    let value = literal.base10_parse().ok();
    let fits = |value: &i128| (i64::MIN.into()..=u64::MAX.into()).contains(value);
    value.filter(fits).ok_or("the number does not fit in 64 bits")
}
