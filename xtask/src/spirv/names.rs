//! Rust names for the grammar's names.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::grammar::Operand;

const KEYWORDS: &[&str] =
    &["type", "use", "in", "box", "loop", "ref", "const", "static", "match", "macro"];

/// A variant's name. One that starts with a digit gets its `kind` in front.
pub(super) fn variant(kind: &str, name: &str) -> String {
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        return format!("{kind}{name}");
    }
    let is_shouted = name.len() > 1 && !name.contains(|letter: char| letter.is_ascii_lowercase());
    let is_camel =
        name.starts_with(|first: char| first.is_ascii_uppercase()) && !name.contains('_');
    if is_camel && !is_shouted { name.to_owned() } else { name.to_upper_camel_case() }
}

/// A field's name. One that starts with a digit gets `n` in front.
pub(super) fn field(name: &str) -> String {
    let name = name.replace(['~', '\''], "").to_snake_case();
    match &*name {
        keyword if KEYWORDS.contains(&keyword) => format!("r#{name}"),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => format!("n{name}"),
        _ => name,
    }
}

/// A distinct field name for each operand.
pub(super) fn fields<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> Vec<String> {
    let mut names = Vec::new();
    for operand in operands {
        let plain = field(&describe(operand));
        let numbered = (2..).map(|count| format!("{}_{count}", plain.trim_start_matches("r#")));
        let free = [plain.clone()].into_iter().chain(numbered).find(|name| !names.contains(name));
        names.extend(free);
    }
    names
}

fn describe(operand: &Operand) -> String {
    match (&*operand.kind, operand.name.as_deref()) {
        ("IdResultType", _) => "result type".to_owned(),
        ("IdResult", _) => "result".to_owned(),
        ("PairLiteralIntegerIdRef", _) => "cases".to_owned(),
        // `Member 0 type, member 1 type, ...`
        (_, Some(series)) if series.ends_with("...") => {
            let first = series.split([',', '.']).next().unwrap_or(series);
            let singular = first.replace(|letter: char| letter.is_ascii_digit(), "");
            format!("{}s", singular.trim().trim_end_matches('s'))
        }
        // `The name of the opaque type.`
        (_, Some(sentence)) if sentence.starts_with("The name of") => "name".to_owned(),
        (_, Some(name)) => name.to_owned(),
        (kind, None) => kind.trim_start_matches("Literal").trim_end_matches("Ref").to_owned(),
    }
}
