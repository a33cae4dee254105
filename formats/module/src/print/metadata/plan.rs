//! The steps that print a debug node, worked out once for each layout.

use std::rc::Rc;

use opcodec::schema::Kind;

use super::layout::{Layout, Place};
use super::spelling::{NUMBERED_FIRST, RULES, Rule, Style};
use crate::metadata::Sort;
use crate::print::out::SHORT;

/// No record has so many fields, so any further operands are a list's, or unknown.
const MAX_FIELDS: usize = 32;

pub(super) struct Plan {
    /// As `!DIFile(`.
    pub(super) opening: String,
    pub(super) steps: Vec<Step>,
    /// The links in the order in which they are numbered, unless they are a list.
    pub(super) operands: Option<Vec<usize>>,
    pub(super) layout: Layout,
}

/// One field.
pub(super) struct Step {
    /// No other step has the same.
    pub(super) id: u32,
    /// As `, line: `, with room to copy a fixed length from after the comma too.
    pub(super) label: [u8; SHORT + 2],
    pub(super) label_length: usize,
    pub(super) position: usize,
    /// The bits of the operand that are this field.
    pub(super) mask: u64,
    pub(super) style: Style,
    /// The number for which it is left out.
    pub(super) omitted: Option<u64>,
    /// Whether an empty string counts as null.
    pub(super) omits_empty: bool,
    /// Whether null is shown as an empty string.
    pub(super) is_text: bool,
    pub(super) conditions: Vec<Condition>,
}

/// What the operand at a position must be, for [`Rule::With`] and [`Rule::Without`].
pub(super) enum Condition {
    ShownIfAny(usize, u64),
    HiddenIfEqual(usize, u64),
}

/// A layout follows from the code, the flags of the header and the number of operands.
#[derive(Default)]
pub(super) struct Plans {
    by_code: Vec<Vec<(usize, Rc<Plan>)>>,
    steps: u32,
}

impl Plans {
    #[inline]
    pub(super) fn of(&mut self, code: u8, words: &[(Sort, u64)]) -> &Rc<Plan> {
        let key =
            words.len().min(MAX_FIELDS) << 3 | words.first().map_or(0, |it| it.1 as usize & 6);
        let known = self.by_code.get(usize::from(code));
        let index = known.and_then(|plans| plans.iter().position(|it| it.0 == key));
        let index = index.unwrap_or_else(|| self.add(code, key, words));
        &self.by_code[usize::from(code)][index].1
    }

    #[cold]
    fn add(&mut self, code: u8, key: usize, words: &[(Sort, u64)]) -> usize {
        let plan = Plan::new(Layout::of(code, words), words, self.steps);
        self.steps += plan.steps.len() as u32;
        self.by_code.resize(self.by_code.len().max(usize::from(code) + 1), Vec::new());
        let plans = &mut self.by_code[usize::from(code)];
        plans.push((key, plan.into()));
        plans.len() - 1
    }
}

fn position_in(list: &str, word: &str) -> Option<usize> {
    list.split(' ').position(|it| it == word)
}

/// The rules for a node, each with the field that it is about.
fn rules(node: &str) -> impl Iterator<Item = (&'static str, Rule)> {
    let rows =
        RULES.iter().filter(move |row| row.0.is_empty() || position_in(row.0, node).is_some());
    rows.flat_map(|(_, fields, rules)| {
        fields.split(' ').flat_map(|field| rules.iter().map(move |&rule| (field, rule)))
    })
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

impl Plan {
    fn new(layout: Layout, words: &[(Sort, u64)], first_id: u32) -> Self {
        let rules = Vec::from_iter(rules(layout.node));
        let mut shown = layout.places.clone();
        for &(field, rule) in &rules {
            let index = |places: &[Place], name| places.iter().position(|it| it.name == name);
            match (rule, index(&shown, field)) {
                (Rule::Never, Some(at)) => _ = shown.remove(at),
                (Rule::After(other), Some(at)) if let Some(before) = index(&shown, other) => {
                    let place = shown.remove(at);
                    shown.insert(before + usize::from(before < at), place);
                }
                _ => {}
            }
        }
        let steps =
            (first_id..).zip(&shown).map(|(id, place)| Step::new(id, place, &rules, &layout));
        let (opening, operands) = match layout.node {
            "GenericNode" => ("!GenericDINode(".into(), None),
            "AssignId" => ("!DIAssignID(".into(), None),
            node => (format!("!DI{node}("), Some(operands(node, shown.clone(), words))),
        };
        Self { opening, steps: steps.collect(), operands, layout }
    }
}

fn operands(node: &str, mut shown: Vec<Place>, words: &[(Sort, u64)]) -> Vec<usize> {
    let (nodes, first) = NUMBERED_FIRST;
    let rank = |place: &Place| position_in(nodes, node).and(position_in(first, place.name));
    let is_link = |place: &Place| words.get(place.position).is_some_and(|it| it.0 != Sort::Number);
    shown.retain(is_link);
    shown.sort_by_key(|place| (rank(place).unwrap_or(usize::MAX), place.position));
    shown.iter().map(|place| place.position).collect()
}

impl Step {
    fn new(id: u32, place: &Place, rules: &[(&str, Rule)], layout: &Layout) -> Self {
        let mut step = Self {
            id,
            label: [0; SHORT + 2],
            label_length: 0,
            position: place.position,
            mask: match (place.bit, place.kind) {
                (Some(bit), _) => 1 << bit,
                (_, Kind::Unsigned { bits: bits @ ..64 }) => (1 << bits) - 1,
                _ => u64::MAX,
            },
            style: match place.kind {
                Kind::Bool => Style::Bool,
                Kind::Signed { .. } => Style::Signed,
                _ => Style::Plain,
            },
            omitted: Some(0),
            omits_empty: true,
            is_text: false,
            conditions: Vec::new(),
        };
        let mut name = camel_case(place.name);
        let position = |name| layout.position(name).unwrap_or(usize::MAX);
        for (_, rule) in rules.iter().filter(|(field, _)| *field == place.name) {
            match *rule {
                Rule::Spelled(spelling) => name = spelling.into(),
                Rule::Shown(style) => step.style = style,
                Rule::Always => (step.omitted, step.omits_empty) = (None, false),
                Rule::AlwaysText => {
                    (step.omitted, step.omits_empty, step.is_text) = (None, false, true)
                }
                Rule::Unless(number) => (step.omitted, step.omits_empty) = (Some(number), false),
                Rule::With(other, bits) => {
                    step.conditions.push(Condition::ShownIfAny(position(other), bits))
                }
                Rule::Without(other, number) => {
                    step.conditions.push(Condition::HiddenIfEqual(position(other), number))
                }
                Rule::After(_) | Rule::Never => {}
            }
        }
        if matches!(
            (step.style, place.kind),
            (Style::Bound | Style::LowerBound, Kind::Signed { .. })
        ) {
            step.omitted = None;
        }
        let label = format!(", {name}: ");
        step.label[..label.len()].copy_from_slice(label.as_bytes());
        step.label_length = label.len();
        step
    }

    #[inline(always)]
    pub(super) fn is_shown(&self, value: u64, words: &[(Sort, u64)]) -> bool {
        let word = |position: usize| words.get(position).map_or(0, |it| it.1);
        self.conditions.iter().fold(self.omitted != Some(value), |is_shown, it| match *it {
            Condition::ShownIfAny(position, bits) => is_shown || word(position) & bits != 0,
            Condition::HiddenIfEqual(position, number) => is_shown && word(position) != number,
        })
    }
}
