//! From the text of a pattern to the places of its bits.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{Error, Member, Result};

use super::{Fixed, Held, Pattern, Shared, Slice, Slot, Word, low_mask};
use crate::errors::Errors;
use crate::model::{Encoding, Source, Variant};
use crate::parse::pattern::{Argument, Form, GAP, IGNORED, Part, Rule, Term, Text};
use crate::parse::{self, Derive, Input};

/// The name of the variant's number in a pattern.
const CODE: &str = "code";

/// Gives each of a variant's numbers an encoding for each of its patterns, shortest first.
pub(in crate::model) fn attach(
    input: &Input,
    source: &parse::Variant,
    variant: &mut Variant,
    errors: &mut Errors,
) {
    let fields: Vec<_> = source.fields.iter().map(|field| name_of(&field.member)).collect();
    let mut numbers = std::mem::take(&mut variant.encodings);
    if numbers.is_empty()
        && (variant.unknown || (!input.is_enum() && input.derive == Derive::Operand))
    {
        numbers.push(Encoding::unnumbered(source.ident.span()));
    }
    let resolved = numbers.into_iter().try_for_each(|number| {
        let own = source.attrs.encoding.get(number.request).and_then(|each| each.bits.as_ref());
        let Some(forms) = own.or(source.attrs.bits.as_ref()).or(input.attrs.bits.as_ref()) else {
            let message = "other variants have a pattern; give this one `bits` too, or give the \
                           enum a default such as `bits = \"code:8\"`";
            return if source.damaged || input.damaged {
                Ok(())
            } else {
                Err(Error::new(source.ident.span(), message))
            };
        };
        let code = number.codes.clone().next();
        let is_default = own.is_none() && source.attrs.bits.is_none();
        for form in &forms.0 {
            for mut text in texts(input, form, &fields)? {
                text.span = if is_default { source.ident.span() } else { text.span };
                let pattern = resolve(&text, &fields, code, input.derive);
                let pattern = Some(pattern.map_err(|why| Error::new(text.span, why))?);
                variant.encodings.push(Encoding { pattern, ..number.clone() });
            }
        }
        Ok(())
    });
    variant.encodings.sort_by_key(|encoding| encoding.pattern.as_ref().map(Pattern::width));
    if let Err(error) = resolved.and_then(|()| take_fields(source, variant, &fields)) {
        variant.encodings.clear();
        errors.push(error);
    }
}

/// Whether a variant's number is in the stream. It is, unless it has patterns and none has `code`.
pub(in crate::model) fn stores_number(input: &Input, source: &parse::Variant) -> bool {
    let fields: Vec<_> = source.fields.iter().map(|field| name_of(&field.member)).collect();
    let has_code = |text: &Text| {
        let mut names = text.words.iter().flatten().filter_map(|part| part.of.field());
        names.any(|name| name == CODE && !fields.contains(name))
    };
    let holds_code = |form| texts(input, form, &fields).is_ok_and(|it| it.iter().any(has_code));
    let default = source.attrs.bits.as_ref().or(input.attrs.bits.as_ref());
    let versioned = source.attrs.encoding.iter().map(|each| each.bits.as_ref().or(default));
    let mut all = versioned.chain(source.attrs.encoding.is_empty().then_some(default));
    all.any(|forms| forms.is_none_or(|forms| forms.0.iter().any(holds_code)))
}

fn name_of(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => format!("_{}", index.index),
    }
}

/// Marks the fields that the patterns hold. The others follow in the stream.
fn take_fields(source: &parse::Variant, variant: &mut Variant, names: &[String]) -> Result<()> {
    let patterns: Vec<_> = variant.encodings.iter().flat_map(|each| &each.pattern).collect();
    for (index, field) in variant.fields.iter_mut().enumerate() {
        let holds = |pattern: &&&Pattern| pattern.slots.iter().any(|slot| slot.field == index);
        if !patterns.iter().any(|pattern| holds(&pattern)) {
            continue;
        }
        if let Some(other) = patterns.iter().find(|pattern| !holds(pattern)) {
            let name = &names[index];
            let message = format!(
                "another form holds `{name}`; give it bits here too, or a value: `{name}=0`"
            );
            return Err(Error::new(other.span, message));
        }
        if let Some((key, span)) = source.fields[index].keys.among(parse::STORAGE_KEYS).next() {
            let message =
                format!("`{key}` has no effect, as the pattern holds this field; remove it");
            return Err(Error::new(span, message));
        }
        field.source = Source::Pattern;
    }
    Ok(())
}

/// The texts that a form stands for, with a layout's arguments put in.
fn texts(input: &Input, form: &Form, fields: &[String]) -> Result<Vec<Text>> {
    let (name, arguments) = match form {
        Form::Text(text) => return Ok(vec![text.clone()]),
        Form::Layout { name, arguments } => (name, arguments),
    };
    let mut layouts = input.attrs.layout.iter().flat_map(|layouts| &layouts.0);
    let Some((_, texts)) = layouts.find(|(known, _)| known == name) else {
        let message = format!("unknown layout; add `#[op(layout({name} = \"...\"))]` to the enum");
        return if input.damaged { Ok(Vec::new()) } else { Err(Error::new(name.span(), message)) };
    };
    let bound = bind(texts, arguments, fields)?;
    Ok(texts.iter().map(|text| substitute(text, &bound, name.span())).collect())
}

fn bind(
    texts: &[Text],
    arguments: &[Argument],
    fields: &[String],
) -> Result<BTreeMap<String, Term>> {
    let parts = || texts.iter().flat_map(|text| text.words.iter().flatten());
    let mut names: Vec<&String> = Vec::new();
    for name in parts().filter_map(|part| part.of.field()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let mut bound = BTreeMap::new();
    let (named, in_order): (Vec<_>, Vec<_>) = arguments.iter().partition(|it| it.name.is_some());
    for Argument { name, value, span } in named.into_iter().chain(in_order) {
        let mut free = names.iter().copied().filter(|known| !bound.contains_key(*known));
        let found = match name {
            Some(name) => free.find(|known| name.unraw() == known),
            None => free.find(|known| *known != CODE && !fields.contains(known)),
        };
        let Some(found) = found else {
            let all = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("`, `");
            let message = format!("the layout has no name left for this; its names are `{all}`");
            return Err(Error::new(name.as_ref().map_or(*span, |name| name.span()), message));
        };
        if let Term::Number(number) = *value {
            let own = parts().filter(|part| matches!(&part.of, Term::Name(name) if name == found));
            let mask = own.fold(0, |mask, part| mask | low_mask(part.width) << part.low);
            if number & !i128::from(mask) != 0 {
                let message = format!("{number} does not fit in the bits of `{found}`, {mask:#x}");
                return Err(Error::new(*span, message));
            }
        }
        bound.insert(found.clone(), value.clone());
    }
    Ok(bound)
}

fn substitute(text: &Text, bound: &BTreeMap<String, Term>, span: Span) -> Text {
    let term = |term: &Term| match term {
        Term::Name(name) => bound.get(name).unwrap_or(term).clone(),
        Term::Number(_) => term.clone(),
    };
    let word =
        |word: &Vec<Part>| word.iter().map(|part| Part { of: term(&part.of), ..*part }).collect();
    let rule = |rule: &Rule| match term(&Term::Name(rule.name.clone())) {
        Term::Name(name) if name != IGNORED || name == rule.name => {
            Some(Rule { name, equal: rule.equal, term: term(&rule.term) })
        }
        _ => None,
    };
    let (words, rules) = (text.words.iter().map(word), text.rules.iter().filter_map(rule));
    Text { words: words.collect(), gaps: text.gaps.clone(), rules: rules.collect(), span }
}

type Resolved<T> = std::result::Result<T, String>;

fn resolve(text: &Text, fields: &[String], code: Option<u64>, of: Derive) -> Resolved<Pattern> {
    let leading = match (of, text.gaps.first()) {
        (Derive::Operand, None) => 1,
        (Derive::Operand, Some(_)) => {
            return Err("`..` is for the pattern of an instruction; remove it".to_owned());
        }
        (_, gap) => gap.copied().unwrap_or(text.words.len()),
    };
    let mut pattern = Pattern {
        words: Vec::new(),
        gaps: text.gaps.clone(),
        leading,
        slots: Vec::new(),
        shared: Vec::new(),
        forbidden: Vec::new(),
        outranked: false,
        is_short: false,
        holds_code: false,
        text: String::new(),
        span: text.span,
    };
    let mut code_mask = 0;
    for parts in &text.words {
        code_mask |= pattern.add_word(parts, fields, code)?;
    }
    if let Some(code) = code.filter(|code| code_mask != 0 && code & !code_mask != 0) {
        let bits = code_mask.count_ones();
        return Err(format!("opcode {code} does not fit in {bits} bits; use a lower one"));
    }
    pattern.holds_code = code_mask != 0;
    let in_bits = pattern.slots.iter().map(|slot| slot.field).collect();
    text.rules.iter().try_for_each(|rule| pattern.add_rule(rule, fields, &in_bits))?;
    pattern.text.remove(0);
    Ok(pattern)
}

fn field_index(name: &str, fields: &[String]) -> Resolved<usize> {
    fields.iter().position(|field| field == name).ok_or_else(|| {
        format!("`{name}` is no field here; add it, or give the layout its value: `({name} = 0)`")
    })
}

/// The bits that a number gives to a part.
fn bits_of(number: u64, part: &Part) -> u64 {
    number >> part.low & low_mask(part.width)
}

fn text_of(name: &str, part: &Part) -> String {
    let bias = part.bias.map_or(String::new(), |bias| format!("{bias:+}"));
    match (part.low, part.width) {
        (0, width) => format!("{name}:{width}{bias}"),
        (low, 1) => format!("{name}[{low}]{bias}"),
        (low, width) => format!("{name}[{}:{low}]{bias}", low + width - 1),
    }
}

/// Those of the parts in one place that decide its bits. What a layout has been given in the place
/// of a field leaves shared bits to the other fields.
fn deciding(place: &[Part]) -> Resolved<Vec<&Part>> {
    let number = |part: &Part| match part.of {
        Term::Number(number) => Some(bits_of(number as u64, part)),
        Term::Name(_) => None,
    };
    let fields: Vec<_> = place.iter().filter(|part| part.of.field().is_some()).collect();
    let first = place.iter().find(|part| number(part).is_some()).unwrap_or(&place[0]);
    let expected = if fields.is_empty() { number(first) } else { Some(0) };
    if place.iter().filter_map(number).any(|bits| Some(bits) != expected) {
        let message = "a number here sets bits that it shares; make them 0, or make all that \
                       share them numbers that agree";
        return Err(message.to_owned());
    }
    Ok(if fields.is_empty() { vec![first] } else { fields })
}

impl Pattern {
    /// Gives the bits of the variant's number that the word holds.
    fn add_word(&mut self, parts: &[Part], fields: &[String], code: Option<u64>) -> Resolved<u64> {
        let word = self.words.len();
        let width = parts.iter().filter(|part| !part.is_shared).map(|part| part.width).sum();
        self.text.push_str(if word == 0 { "" } else { "," });
        self.text.extend(self.gaps.contains(&word).then(|| format!(" {GAP},")));
        let (mut shift, mut fixed, mut code_mask) = (width, Fixed::default(), 0);
        for place in parts.chunk_by(|_, next| next.is_shared) {
            let place = deciding(place)?;
            let part = place[0];
            shift -= part.width;
            let number = match (&part.of, code) {
                (Term::Number(number), _) => *number as u64,
                (term, _) if term.is_ignored() => {
                    let _ = write!(self.text, " {IGNORED}:{}", part.width);
                    continue;
                }
                (Term::Name(name), Some(code))
                    if name == CODE && !fields.contains(name) && place.len() == 1 =>
                {
                    code_mask |= low_mask(part.width) << part.low;
                    code
                }
                (Term::Name(_), _) => {
                    self.add_fields(&place, fields, shift)?;
                    continue;
                }
            };
            let bits = bits_of(number, part);
            fixed.mask |= low_mask(part.width) << shift;
            fixed.value |= bits << shift;
            let _ = write!(self.text, " {bits:00$b}", part.width as usize);
        }
        self.words.push(Word { width, fixed });
        Ok(code_mask)
    }

    /// Gives the bits from `shift` in the next word to each field in that `place`.
    fn add_fields(&mut self, place: &[&Part], fields: &[String], shift: u32) -> Resolved<()> {
        let (word, mut sides) = (self.words.len(), Vec::new());
        for (name, part) in place.iter().filter_map(|part| Some((part.of.field()?, part))) {
            let slice = Slice { word, shift, low: part.low, width: part.width };
            self.add_slice(name, field_index(name, fields)?, slice, part.bias)?;
            sides.push(text_of(name, part));
        }
        let text = sides.join("=");
        let _ = write!(self.text, " {text}");
        self.shared.extend((sides.len() > 1).then_some(Shared { word, shift, text }));
        Ok(())
    }

    fn add_slice(
        &mut self,
        name: &str,
        field: usize,
        slice: Slice,
        bias: Option<i128>,
    ) -> Resolved<()> {
        match self.slots.iter_mut().find(|slot| slot.field == field).map(|slot| &mut slot.held) {
            Some(Held::Bits { slices, bias: known }) => {
                if let Some(twice) = slices.iter().find(|other| other.mask() & slice.mask() != 0) {
                    let bit = (twice.mask() & slice.mask()).trailing_zeros();
                    return Err(format!("bit {bit} of `{name}` is stored twice; remove one"));
                }
                if *known != 0 && bias.is_some_and(|bias| bias != *known) {
                    return Err(format!("`{name}` has two biases; give it one, on any slice"));
                }
                *known = bias.unwrap_or(*known);
                slices.push(slice);
            }
            _ => {
                let held = Held::Bits { slices: vec![slice], bias: bias.unwrap_or(0) };
                self.slots.push(Slot { field, held });
            }
        }
        Ok(())
    }

    fn add_rule(
        &mut self,
        rule: &Rule,
        fields: &[String],
        in_bits: &BTreeSet<usize>,
    ) -> Resolved<()> {
        let Rule { name, equal, term } = rule;
        let field = field_index(name, fields)?;
        let with_bits = |name: &str| {
            let index = Some(field_index(name, fields)?).filter(|index| in_bits.contains(index));
            index.ok_or_else(|| format!("this rule needs `{name}` to have bits in the pattern"))
        };
        if *equal && self.slots.iter().any(|slot| slot.field == field) {
            return Err(format!("`{name}` has bits or a value already; remove one"));
        }
        let _ = match term {
            Term::Number(number) if !equal => {
                self.forbidden.push((with_bits(name)?, *number));
                write!(self.text, " {name}!={number}")
            }
            Term::Number(number) => {
                self.slots.push(Slot { field, held: Held::Constant(*number) });
                write!(self.text, " {name}={number}")
            }
            Term::Name(other) => {
                self.slots.push(Slot { field, held: Held::SameAs(with_bits(other)?) });
                write!(self.text, " {name}={other}")
            }
        };
        Ok(())
    }
}
