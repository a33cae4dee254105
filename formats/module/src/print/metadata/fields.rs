//! The fields of debug nodes.

use super::dwarf::{FLAGS, LANGUAGE_NAMES, LANGUAGES, SUBPROGRAM_FLAGS, WIDE_FLAGS};
use super::expression::signed_constant;
use super::plan::{Plan, Step};
use super::spelling::Style;
use crate::constants::sign_extended;
use crate::metadata::{Sort, link};
use crate::print::keywords::Keywords;
use crate::print::printer::{Phrase, Printer};
use crate::{MetadataId, MetadataItem};

/// `DW_ATE_signed_fixed`
const SIGNED_FIXED: u64 = 0x0d;

/// A node that is being printed.
struct Fields<'f> {
    plan: &'f Plan,
    words: &'f [(Sort, u64)],
    /// How much of the next label is left out: the comma, if it is the first.
    skipped: usize,
}

impl Fields<'_> {
    fn word(&self, position: usize) -> u64 {
        self.words.get(position).map_or(0, |it| it.1)
    }

    fn named(&self, name: &str) -> u64 {
        self.plan.layout.position(name).map_or(0, |position| self.word(position))
    }

    /// The words of an integer of any width, each of which has its sign in the lowest bit.
    fn wide(&self, start: usize, count: usize) -> Vec<u64> {
        let stored = self.words.iter().skip(start).take(count);
        let value = |&(_, word): &(Sort, u64)| match word {
            1 => 1 << 63,
            _ if word & 1 == 1 => (word >> 1).wrapping_neg(),
            _ => word >> 1,
        };
        stored.map(value).collect()
    }
}

fn zigzag(stored: u64) -> i64 {
    (stored >> 1) as i64 ^ -((stored & 1) as i64)
}

impl Printer<'_> {
    pub(super) fn fields(&mut self, plan: &Plan, words: &[(Sort, u64)]) {
        let mut node = Fields { plan, words, skipped: 2 };
        self.out.put(&plan.opening);
        for step in &plan.steps {
            let (sort, word) = words.get(step.position).copied().unwrap_or((Sort::Number, 0));
            let value = word & step.mask;
            match sort {
                _ if !step.is_shown(value, words) => {}
                _ if matches!(step.style, Style::Operands) => {
                    self.generic_operands(&mut node, step)
                }
                Sort::Number => self.number_field(&mut node, step, value),
                _ => self.link_field(&mut node, step, link(value)),
            }
        }
        self.out.put(")");
    }

    #[inline(always)]
    fn key(&mut self, node: &mut Fields<'_>, step: &Step) {
        let skipped = std::mem::take(&mut node.skipped).min(2);
        let label = &step.label[skipped..][..step.label.len() - 2];
        self.out.put_short(label, step.label_length - skipped);
    }

    #[inline(always)]
    fn link_field(&mut self, node: &mut Fields<'_>, step: &Step, link: Option<MetadataId>) {
        let metadata = &self.module.metadata;
        let Some(id) = link else {
            self.key(node, step);
            return self.out.put(if step.is_text { "\"\"" } else { "null" });
        };
        if self.state.metadata.number(metadata, id).is_some() {
            self.key(node, step);
            return self.metadata(id);
        }
        match (step.style, metadata.get(id)) {
            (Style::Plain, MetadataItem::String([])) if step.omits_empty => {}
            (Style::Plain, MetadataItem::String(text)) => {
                self.key(node, step);
                self.out.quoted(text);
            }
            (Style::Size, item) if let Some((bits, _)) = self.integer_in(item) => {
                if bits != 0 {
                    self.key(node, step);
                    self.out.number(bits);
                }
            }
            (Style::Bound | Style::LowerBound, item)
                if let Some((bits, width)) = self.integer_in(item) =>
            {
                self.key(node, step);
                self.out.signed(sign_extended(bits, width));
            }
            (Style::ConstantExpression, MetadataItem::Node(it))
                if let Some(number) = signed_constant(it) =>
            {
                self.key(node, step);
                self.out.signed(number);
            }
            _ => {
                self.key(node, step);
                self.metadata(id);
            }
        }
    }

    /// The bits and the width.
    #[inline]
    fn integer_in(&self, item: MetadataItem<'_>) -> Option<(u64, u32)> {
        let MetadataItem::Value(value) = item else { return None };
        let width = self.module.types.scalar_bits(self.type_of(value))?;
        Some((self.module.constants.as_integer(value)?, width.clamp(1, 64)))
    }

    #[inline(always)]
    fn number_field(&mut self, node: &mut Fields<'_>, step: &Step, value: u64) {
        match step.style {
            Style::PtrAuth => return self.ptr_auth(value),
            Style::Language if value >> 63 == 1 => {
                node.skipped = 0;
                self.out.put("sourceLanguageName: ");
                return self.keyword(LANGUAGE_NAMES, value & 0xffff);
            }
            _ => self.key(node, step),
        }
        let phrase = Phrase::Field(step.id, value);
        match step.style {
            Style::Bool if value == 0 => self.out.put("false"),
            Style::Bool => self.out.put("true"),
            Style::Signed | Style::Bound => self.out.signed(value as i64),
            Style::LowerBound => self.out.signed(zigzag(value)),
            Style::Nullable => self.out.number(value - 1),
            Style::Named(keywords) => self.phrase(phrase, |this| this.keyword(keywords, value)),
            Style::Language => self.keyword(LANGUAGES, value),
            Style::Flags => self.phrase(phrase, |this| this.debug_flags(FLAGS, WIDE_FLAGS, value)),
            Style::SubprogramFlags => {
                self.phrase(phrase, |this| this.debug_flags(SUBPROGRAM_FLAGS, &[], value))
            }
            Style::Enumerator => self.enumerator(node, step.position),
            Style::Factor => self.factor(node, step.position),
            _ => self.out.number(value),
        }
    }

    pub(super) fn keyword(&mut self, keywords: Keywords, number: u64) {
        match keywords.get(number) {
            Some(word) => self.out.put_all(&[keywords.0, word]),
            None => self.out.number(number),
        }
    }

    fn debug_flags(&mut self, bits: Keywords, wide: &[(u64, u64, &str)], value: u64) {
        let (mut rest, mut words) = (value & 0xffff_ffff, Vec::new());
        let single = (0..32).filter_map(|bit| Some((1 << bit, 1 << bit, bits.get(bit)?)));
        for (mask, expected, word) in wide.iter().copied().chain(single) {
            if rest & mask == expected {
                rest &= !mask;
                words.push(format!("{}{word}", bits.0));
            }
        }
        if rest != 0 || words.is_empty() {
            words.push(rest.to_string());
        }
        self.out.put(words.join(" | "));
    }

    fn enumerator(&mut self, node: &Fields<'_>, position: usize) {
        let is_signed = node.word(0) & 2 == 0;
        match node.plan.layout.position("width") {
            Some(width) => self.out.integer(
                &node.wide(position, usize::MAX),
                node.word(width) as u32,
                is_signed,
            ),
            None => self.out.integer(&[zigzag(node.word(position)) as u64], 64, is_signed),
        }
    }

    /// The denominator starts after the words of the numerator.
    fn factor(&mut self, node: &Fields<'_>, position: usize) {
        let count = |position| (node.word(position) >> 32) as usize;
        let is_first = node.plan.layout.position("numerator") == Some(position);
        let start = if is_first { position } else { position.saturating_add(count(position - 1)) };
        let is_signed = node.named("encoding") == SIGNED_FIXED;
        self.out.integer(&node.wide(start + 1, count(start)), node.word(start) as u32, is_signed);
    }

    fn ptr_auth(&mut self, bits: u64) {
        let number = |name, value| {
            if value == 0 { String::new() } else { format!(", ptrAuth{name}: {value}") }
        };
        let flag = |name, bit: u32| format!(", ptrAuth{name}: {}", bits >> bit & 1 == 1);
        self.out.put_all(&[
            &number("Key", bits & 15),
            &flag("IsAddressDiscriminated", 4),
            &number("ExtraDiscriminator", bits >> 5 & 0xffff),
            &flag("IsaPointer", 21),
            &flag("AuthenticatesNullValues", 22),
        ]);
    }

    /// The first operand of a `GenericDINode` is its header.
    fn generic_operands(&mut self, node: &mut Fields<'_>, step: &Step) {
        let Some([(_, header), rest @ ..]) = node.words.get(step.position..) else { return };
        if let Some(header) = link(*header)
            && let MetadataItem::String(text @ [_, ..]) = self.module.metadata.get(header)
        {
            self.key(node, step);
            self.out.quoted(text);
        }
        if !rest.is_empty() {
            self.out.put(", operands: {");
            self.list(rest, |this, &(_, word)| this.link(link(word)));
            self.out.put("}");
        }
    }
}
