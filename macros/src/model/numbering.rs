//! Gives each variant its numbers.
//!
//! The versions are cut into ranges in which the same variants exist. Each range is counted apart.
//! After a named constant the count is an offset from it, and the generated code checks the sum.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proc_macro2::Span;
use syn::Expr;
use syn::spanned::Spanned;

use super::pattern::stores_number;
use super::{Item, Pattern, Variant};
use crate::errors::Errors;
use crate::parse::{self, Alias, Code, Derive, FromValue, Input, Key, Numbers};
use crate::types::{free_names, is_parameter};

pub(crate) const ALL_VERSIONS: RangeInclusive<u32> = 0..=u32::MAX;

#[derive(Clone)]
pub(crate) struct Encoding {
    /// The index of the named constant that `codes` are added to.
    pub(crate) base: Option<usize>,
    pub(crate) codes: RangeInclusive<u64>,
    pub(crate) versions: RangeInclusive<u32>,
    /// The token that decides the number.
    pub(crate) span: Span,
    /// Which of the variant's `encoding(...)` attributes it comes from.
    pub(super) request: usize,
    /// The last variant with a `#[cfg]` that its number is counted from.
    pub(super) after_cfg: Option<usize>,
    pub(crate) pattern: Option<Pattern>,
}

impl Item<'_> {
    /// Each variant and number that is not stored and names another variant: the one that stores
    /// it, or else an earlier one.
    pub(crate) fn yielded_numbers(&self) -> BTreeSet<(usize, u64)> {
        let is_stored = |variant: &Variant| variant.patterns().any(|pattern| pattern.holds_code);
        let mut variants: Vec<_> = self.variants.iter().enumerate().collect();
        variants.retain(|(_, variant)| variant.has_patterns() && !variant.unknown);
        variants.sort_by_key(|(_, variant)| !is_stored(variant));
        let mut users = BTreeMap::<u64, Vec<(usize, &Encoding)>>::new();
        let mut yielded = BTreeSet::new();
        for (index, variant) in variants {
            for own in &variant.encodings {
                let number = *own.codes.start();
                let users = users.entry(number).or_default();
                if users.iter().any(|(at, it)| *at != index && overlap(&it.versions, &own.versions))
                {
                    yielded.insert((index, number));
                }
                users.push((index, own));
            }
        }
        yielded
    }
}

impl Encoding {
    /// For the pattern of a catch-all or a group, which take no number.
    pub(super) fn unnumbered(span: Span) -> Self {
        let codes = RangeInclusive::new(1, 0);
        let versions = ALL_VERSIONS;
        Self { base: None, codes, versions, span, request: 0, after_cfg: None, pattern: None }
    }

    /// In an item with patterns, each encoding has one.
    pub(crate) fn pattern(&self) -> &Pattern {
        self.pattern.as_ref().expect("the item has patterns")
    }

    pub(crate) fn is_permanent(&self) -> bool {
        self.versions == ALL_VERSIONS
    }
}

/// What is left for the compiler to settle.
#[derive(Default)]
pub(crate) struct Constants {
    /// The numbers that name a constant.
    pub(crate) bases: Vec<Expr>,
    pub(crate) reserved: Vec<RangeInclusive<u64>>,
}

/// What a variant's attributes ask for.
struct Request {
    base: Option<usize>,
    pinned: Option<u64>,
    versions: RangeInclusive<u32>,
    is_alias: bool,
    span: Span,
}

/// The numbers that a request gets in one range of versions.
struct Assignment {
    base: Option<usize>,
    codes: RangeInclusive<u64>,
    variant: usize,
    request: usize,
    after_cfg: Option<usize>,
}

struct Numbering<'a> {
    input: &'a Input<'a>,
    reserved: Vec<RangeInclusive<u64>>,
    requests: Vec<Vec<Request>>,
    /// The numbers that each variant takes in a row.
    widths: Vec<u64>,
    /// By variant and request, so that a mistake is reported once and not for every range of versions.
    faults: BTreeMap<(usize, usize), Vec<(Span, String)>>,
}

pub(super) fn assign(input: &Input, variants: &mut [Variant], errors: &mut Errors) -> Constants {
    let mut bases = Vec::new();
    let width = |variant: &Variant| {
        variant
            .fold()
            .map_or(1, |(_, fold)| fold.count.saturating_add(fold.escape.is_some().into()))
    };
    let mut numbering = Numbering {
        input,
        reserved: input
            .attrs
            .reserved
            .iter()
            .map(|range| within(range, u64::MAX, errors))
            .collect(),
        requests: input
            .variants
            .iter()
            .map(|variant| requests(input, variant, &mut bases, errors))
            .collect(),
        widths: variants.iter().map(width).collect(),
        faults: BTreeMap::new(),
    };
    let mut assigned = BTreeMap::<(usize, usize), Vec<Encoding>>::new();
    for version_range in numbering.version_ranges() {
        for Assignment { base, codes, variant, request, after_cfg } in
            numbering.count(&version_range)
        {
            let encodings = assigned.entry((variant, request)).or_default();
            match encodings.last_mut() {
                Some(last)
                    if (last.base, &last.codes) == (base, &codes)
                        && *last.versions.end() + 1 == *version_range.start() =>
                {
                    last.versions = *last.versions.start()..=*version_range.end();
                    last.after_cfg = last.after_cfg.or(after_cfg);
                }
                _ => {
                    let span = numbering.requests[variant][request].span;
                    encodings.push(Encoding {
                        base,
                        codes,
                        versions: version_range.clone(),
                        span,
                        request,
                        after_cfg,
                        pattern: None,
                    });
                }
            }
        }
    }
    for ((variant, _), encodings) in assigned {
        variants[variant].encodings.extend(encodings);
    }
    for (span, message) in numbering.faults.into_values().flatten() {
        errors.at(span, message);
    }
    Constants { bases, reserved: numbering.reserved }
}

/// Refuses a stored number that would be another in a build without some `#[cfg]` variant.
pub(super) fn check_conditions(input: &Input, variants: &[Variant], errors: &mut Errors) {
    let is_stored = |encoding: &&Encoding| encoding.pattern.as_ref().is_none_or(|it| it.holds_code);
    let mut reported = BTreeSet::new();
    for moved in variants {
        let mut causes = moved.encodings.iter().filter(is_stored).filter_map(|it| it.after_cfg);
        let Some(cause) = causes.find(|&cause| reported.insert(cause)) else { continue };
        let (cause, moved) = (&input.variants[cause], moved.ident);
        let name = cause.ident;
        let message = format!(
            "`{moved}` would have another number in a build without `{name}`; give `{moved}` a \
             `code`, or move `{name}` to the end"
        );
        errors.on(cause.cfg, message);
    }
}

fn within(range: &Key<Numbers>, most: u64, errors: &mut Errors) -> RangeInclusive<u64> {
    let (first, last) = (range.first.unwrap_or(0), range.last.unwrap_or(most.into()));
    let clamp = |number: i128| number.clamp(0, most.into()) as u64;
    if first < 0 || first.max(last) > most.into() {
        errors.at(range.span, format!("this is out of range; use numbers from 0 to {most}"));
    }
    clamp(first)..=clamp(last)
}

pub(super) fn version_range(range: &Key<Numbers>, errors: &mut Errors) -> RangeInclusive<u32> {
    let range = within(range, u32::MAX.into(), errors);
    *range.start() as u32..=*range.end() as u32
}

/// There are none for the catch-all, or if the variant's number could not be read.
fn requests(
    input: &Input,
    variant: &parse::Variant,
    bases: &mut Vec<Expr>,
    errors: &mut Errors,
) -> Vec<Request> {
    let attrs = &variant.attrs;
    if attrs.unknown.is_present() {
        return Vec::new();
    }
    let discriminant = variant.discriminant.and_then(|expr| {
        let value = Code::from_value(expr).map_err(|error| errors.push(error)).ok()?;
        Some(Key { value, span: expr.span() })
    });
    let may_be_pinned = variant.damaged || variant.discriminant.is_some();
    if may_be_pinned && attrs.code.is_none() && discriminant.is_none() {
        return Vec::new();
    }
    let mut named = Vec::new();
    let mut pin = |code: &Code| match code {
        Code::Literal(number) => (None, Some(*number)),
        Code::Constant(expr) => {
            named.push(Expr::clone(expr));
            (Some(base_of(expr, bases)), Some(0))
        }
    };
    let mut request = |code: Option<&Key<Code>>, versions: Option<&Key<Numbers>>| {
        let code = code.or(discriminant.as_ref());
        let (base, pinned) = code.map(|code| pin(code)).unwrap_or_default();
        Request {
            base,
            pinned,
            versions: versions.map_or(ALL_VERSIONS, |range| version_range(range, errors)),
            is_alias: false,
            span: code.map_or(variant.ident.span(), |code| code.span),
        }
    };
    let encodings = attrs.encoding.iter();
    let mut requests: Vec<_> =
        encodings.map(|each| request(each.code.as_ref(), Some(&each.versions))).collect();
    if requests.is_empty() {
        requests.push(request(attrs.code.as_ref(), attrs.versions.as_ref()));
    }
    refuse_shared_versions(variant, &requests, errors);
    for alias in &attrs.alias {
        if let Alias::Code(code) = &alias.value {
            let ((base, pinned), span) = (pin(code), alias.span);
            requests.push(Request { base, pinned, versions: ALL_VERSIONS, is_alias: true, span });
        }
    }
    let before = errors.count();
    named.iter().for_each(|expr| check_constant(input, expr, errors));
    if errors.count() > before { Vec::new() } else { requests }
}

/// One constant has one index, so that what is counted from it is the same in each version.
fn base_of(expr: &Expr, bases: &mut Vec<Expr>) -> usize {
    bases.iter().position(|known| known == expr).unwrap_or_else(|| {
        bases.push(expr.clone());
        bases.len() - 1
    })
}

/// The expression becomes a constant beside the item, where it sees nothing of that.
fn check_constant(input: &Input, expr: &Expr, errors: &mut Errors) {
    let (names, item) = (free_names(expr), input.item);
    if input.is_patterned {
        errors.on(expr, "a pattern needs the bits of this number; write the number here");
    } else if let Some(own) = names.iter().find(|name| *name == "Self") {
        errors.on(own, format!("write `{}` in place of `Self`", item.ident));
    } else if let Some(param) = names.iter().find(|name| is_parameter(&item.generics, name)) {
        errors.on(param, "a number cannot depend on a parameter; name a constant outside the type");
    }
}

fn refuse_shared_versions(variant: &parse::Variant, requests: &[Request], errors: &mut Errors) {
    for (index, (later, source)) in requests.iter().zip(&variant.attrs.encoding).enumerate() {
        let mut earlier = requests[..index].iter().map(|request| &request.versions);
        if let Some(shared) = earlier.find(|versions| overlap(versions, &later.versions)) {
            let version = shared.start().max(later.versions.start());
            let message = format!("version {version} already has an encoding; leave it out here");
            errors.at(source.versions.span, message);
        }
    }
}

impl Numbering<'_> {
    fn version_ranges(&self) -> Vec<RangeInclusive<u32>> {
        let ranges = self.requests.iter().flatten().map(|request| &request.versions);
        let edges = ranges.flat_map(|range| [Some(*range.start()), range.end().checked_add(1)]);
        let starts: BTreeSet<u32> = edges.flatten().chain([0]).collect();
        let ends = starts.iter().skip(1).map(|next| next - 1).chain([u32::MAX]);
        starts.iter().zip(ends).map(|(&start, end)| start..=end).collect()
    }

    fn count(&mut self, version_range: &RangeInclusive<u32>) -> Vec<Assignment> {
        let mut assignments = Vec::new();
        let (mut base, mut next) = (None, Some(0));
        // After a number that could not be read, a guess would collide with numbers that are right.
        let mut lost = false;
        let mut last_cfg = None;
        for variant in 0..self.requests.len() {
            lost |= self.requests[variant].is_empty()
                && !self.input.variants[variant].attrs.unknown.is_present();
            let mut exists = false;
            for request in 0..self.requests[variant].len() {
                let Request { base: own_base, pinned, versions, is_alias, .. } =
                    &self.requests[variant][request];
                let applies = versions.contains(version_range.start()) && (exists || !is_alias);
                if !applies || (lost && pinned.is_none()) {
                    continue;
                }
                let after_cfg = last_cfg.filter(|_| pinned.is_none());
                let own_base = if pinned.is_some() { *own_base } else { base };
                let Some(codes) = self.place(variant, request, own_base, next) else { continue };
                if !std::mem::replace(&mut exists, true) {
                    (base, next, lost) = (own_base, codes.end().checked_add(1), false);
                    last_cfg = self.input.variants[variant].cfg.map(|_| variant).or(after_cfg);
                }
                assignments.push(Assignment { base: own_base, codes, variant, request, after_cfg });
            }
        }
        self.find_collisions(&assignments, version_range);
        assignments
    }

    /// The pinned numbers, or else the first from `next` on that are not reserved.
    fn place(
        &mut self,
        variant: usize,
        request: usize,
        base: Option<usize>,
        next: Option<u64>,
    ) -> Option<RangeInclusive<u64>> {
        let (noun, pinned) = (self.noun(), self.requests[variant][request].pinned);
        let mut first = pinned.or(next);
        let message = loop {
            let codes =
                first.and_then(|first| Some(first..=first.checked_add(self.widths[variant] - 1)?));
            let Some(codes) = codes else {
                break format!("this {noun} does not fit in 64 bits; give it a lower `code`");
            };
            match self.reserved.iter().find(|reserved| base.is_none() && overlap(reserved, &codes))
            {
                None => return Some(codes),
                Some(reserved) if pinned.is_none() => first = reserved.end().checked_add(1),
                Some(reserved) => {
                    let code = codes.start().max(reserved.start());
                    break format!("{noun} {code} ({code:#x}) is reserved; choose another");
                }
            }
        };
        self.faults
            .insert((variant, request), vec![(self.requests[variant][request].span, message)]);
        None
    }

    fn find_collisions(&mut self, assignments: &[Assignment], version_range: &RangeInclusive<u32>) {
        let is_stored =
            |it: &&Assignment| stores_number(self.input, &self.input.variants[it.variant]);
        let known = assignments.iter().filter(|it| it.base.is_none());
        let mut known: Vec<_> = known.filter(is_stored).collect();
        known.sort_by_key(|assignment| *assignment.codes.start());
        let Some((mut reaching, rest)) = known.split_first() else { return };
        for assignment in rest {
            if overlap(&reaching.codes, &assignment.codes) {
                let mut pair = [reaching, assignment].map(|each| (each.variant, each.request));
                pair.sort_unstable();
                self.collision(*assignment.codes.start(), pair, version_range);
            }
            if assignment.codes.end() > reaching.codes.end() {
                reaching = assignment;
            }
        }
    }

    fn collision(
        &mut self,
        code: u64,
        [first, second]: [(usize, usize); 2],
        version_range: &RangeInclusive<u32>,
    ) {
        let owner = self.input.variants[first.0].ident;
        let number = format!("{} {code} ({code:#x})", self.noun());
        let when = if *version_range == ALL_VERSIONS {
            String::new()
        } else {
            format!(" in version {}", version_range.start())
        };
        let span = |(variant, request): (usize, usize)| self.requests[variant][request].span;
        let both_sides = vec![
            (span(second), format!("{number} is already used by `{owner}`{when}; choose another")),
            (span(first), format!("`{owner}` takes {number} here")),
        ];
        self.faults.entry(second).or_insert(both_sides);
    }

    fn noun(&self) -> &'static str {
        if self.input.derive == Derive::Instruction { "opcode" } else { "value" }
    }
}

pub(super) fn overlap<T: Ord>(left: &RangeInclusive<T>, right: &RangeInclusive<T>) -> bool {
    left.start() <= right.end() && right.start() <= left.end()
}
