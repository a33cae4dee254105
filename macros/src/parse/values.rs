//! The values that keys take.

use std::ops::Deref;

use darling::FromMeta;
use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, ExprLit, Lit, Meta, RangeLimits, Result, Type, UnOp};

use crate::types::free_names;

/// The value of `key = value`.
#[derive(Clone)]
pub(crate) struct Key<T> {
    pub(crate) value: T,
    /// Where the value starts.
    pub(crate) span: Span,
}

impl<T> Deref for Key<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: FromValue> FromMeta for Key<T> {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let Meta::NameValue(pair) = meta else {
            let key = meta.path().to_token_stream();
            let message = format!("`{key}` needs a value, as in `{key} = {}`", T::EXAMPLE);
            return Err(Error::new_spanned(meta, message).into());
        };
        Ok(Self { value: T::from_value(ungrouped(&pair.value))?, span: pair.value.span() })
    }
}

pub(crate) trait FromValue: Sized {
    const EXAMPLE: &'static str;

    fn from_value(value: &Expr) -> Result<Self>;
}

/// An expression without the invisible brackets that `macro_rules!` puts around it.
pub(super) fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        _ => expr,
    }
}

impl FromValue for Expr {
    const EXAMPLE: &'static str = "expression";

    fn from_value(value: &Expr) -> Result<Self> {
        Ok(value.clone())
    }
}

impl FromValue for Type {
    const EXAMPLE: &'static str = "Type";

    fn from_value(value: &Expr) -> Result<Self> {
        syn::parse2(value.to_token_stream())
    }
}

impl FromValue for Ident {
    const EXAMPLE: &'static str = "Name";

    fn from_value(value: &Expr) -> Result<Self> {
        syn::parse2(value.to_token_stream())
            .map_err(|_| Error::new_spanned(value, "expected one name, without quotes"))
    }
}

impl FromValue for String {
    const EXAMPLE: &'static str = "\"text\"";

    fn from_value(value: &Expr) -> Result<Self> {
        let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = value else {
            return Err(Error::new_spanned(value, "expected text in quotes"));
        };
        let text = text.value();
        if text.is_empty() || text.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(Error::new_spanned(
                value,
                "this is printed as one word; give it text without spaces",
            ));
        }
        Ok(text)
    }
}

/// Text with `{field}` in it.
pub(crate) struct Template(pub(crate) String);

impl FromValue for Template {
    const EXAMPLE: &'static str = "\"{offset}({base})\"";

    fn from_value(value: &Expr) -> Result<Self> {
        match value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Ok(Self(text.value())),
            _ => Err(Error::new_spanned(value, "expected text in quotes")),
        }
    }
}

impl FromValue for u64 {
    const EXAMPLE: &'static str = "1";

    fn from_value(value: &Expr) -> Result<Self> {
        evaluate(value)
    }
}

impl FromValue for i128 {
    const EXAMPLE: &'static str = "1";

    fn from_value(value: &Expr) -> Result<Self> {
        evaluate_signed(value)
    }
}

/// A variant's number.
#[derive(Clone)]
pub(crate) enum Code {
    Literal(u64),
    /// An expression that names a constant, which only the compiler can work out.
    Constant(Box<Expr>),
}

impl FromValue for Code {
    const EXAMPLE: &'static str = "1";

    fn from_value(value: &Expr) -> Result<Self> {
        if free_names(value).is_empty() {
            return evaluate(value).map(Self::Literal);
        }
        Ok(Self::Constant(Box::new(value.clone())))
    }
}

/// Another name for a variant, or another number that decodes as it.
pub(crate) enum Alias {
    Name(String),
    Code(Code),
}

impl FromValue for Alias {
    const EXAMPLE: &'static str = "\"name\"";

    fn from_value(value: &Expr) -> Result<Self> {
        match value {
            Expr::Lit(ExprLit { lit: Lit::Str(_), .. }) => {
                FromValue::from_value(value).map(Self::Name)
            }
            _ => FromValue::from_value(value).map(Self::Code),
        }
    }
}

/// A range with both ends included, or one number. An end that is left out is `None`.
#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    pub(crate) first: Option<i128>,
    pub(crate) last: Option<i128>,
}

impl FromValue for Numbers {
    const EXAMPLE: &'static str = "1..4";

    fn from_value(value: &Expr) -> Result<Self> {
        let Expr::Range(range) = value else {
            let only = Some(evaluate_signed(value)?);
            return Ok(Self { first: only, last: only });
        };
        let first = range.start.as_deref().map(evaluate_signed).transpose()?;
        let end = range.end.as_deref().map(evaluate_signed).transpose()?;
        let last =
            end.map(|end| end - i128::from(matches!(range.limits, RangeLimits::HalfOpen(_))));
        if last.is_some_and(|last| last < first.unwrap_or(0)) {
            return Err(Error::new_spanned(
                value,
                "this range is empty; its end must lie past its start",
            ));
        }
        Ok(Self { first, last })
    }
}

/// The value of an expression of literals, which must fit in a `u64`.
fn evaluate(expr: &Expr) -> Result<u64> {
    let value = evaluate_signed(expr)?;
    u64::try_from(value).map_err(|_| {
        Error::new_spanned(
            expr,
            format!("{value} is out of range; use a number from 0 to 2^64 - 1"),
        )
    })
}

pub(super) fn evaluate_signed(expr: &Expr) -> Result<i128> {
    let unreadable = || {
        let message = "a derive can work out only literals and `+ - * << |`; write the number here";
        Error::new_spanned(expr, message)
    };
    let value = match expr {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Lit(ExprLit { lit: Lit::Byte(byte), .. }) => Some(byte.value().into()),
        Expr::Group(inner) => Some(evaluate_signed(&inner.expr)?),
        Expr::Paren(inner) => Some(evaluate_signed(&inner.expr)?),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            Some(-evaluate_signed(&unary.expr)?)
        }
        Expr::Binary(binary) => {
            let (left, right) = (evaluate_signed(&binary.left)?, evaluate_signed(&binary.right)?);
            match binary.op {
                BinOp::Add(_) => left.checked_add(right),
                BinOp::Sub(_) => left.checked_sub(right),
                BinOp::Mul(_) => left.checked_mul(right),
                BinOp::BitOr(_) => Some(left | right),
                BinOp::Shl(_) => u32::try_from(right)
                    .ok()
                    .and_then(|shift| left.checked_mul(2i128.checked_pow(shift)?)),
                _ => return Err(unreadable()),
            }
        }
        _ => return Err(unreadable()),
    };
    let in_range = value.filter(|value| value.unsigned_abs() <= 1 << 64);
    in_range.ok_or_else(|| {
        Error::new_spanned(expr, "this number does not fit in 64 bits; use a lower one")
    })
}
