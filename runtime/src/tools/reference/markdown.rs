//! The reference for people.

use std::format;
use std::prelude::rust_2024::*;

use super::layout::{self, IN_PATTERN, Layout, Numbers, Row};
use super::{Reference, Type, inert};
use crate::schema::{Class, Field};

const BREAK: &str = "<br>";

impl Reference {
    /// A page with a table for each type: numbers, names, operands with their layouts, and doc
    /// comments. Those keep their paragraphs and code, and are otherwise shown as they were typed.
    pub fn markdown(&self) -> String {
        self.types.iter().map(|each| self.section(each)).collect::<Vec<_>>().join("\n")
    }

    fn section(&self, Type { name, schema, is_root }: &Type) -> String {
        let (level, title) = (if *is_root { "#" } else { "##" }, escaped(name));
        let mut text = format!("{level} <a id=\"{}\"></a>{title}\n\n", anchor(name));
        if !schema.doc.is_empty() {
            text += &(doc(schema.doc, "\n\n", "|") + "\n\n");
        }
        let heading = self.heading(schema);
        if !heading.is_empty() {
            text += &format!("Layout: {}.\n\n", escaped(&heading));
        }
        if schema.defined_once {
            text += "Each number is defined once.\n\n";
        }
        let rows = layout::rows(schema);
        let columns = match schema.class {
            Class::Instructions(_) => "Opcode | Instruction | Operands",
            Class::Enum => "Number | Name | Operands",
            Class::Mask => "Bit | Flag | Operands",
            Class::Group { .. } => {
                let items = rows.iter().flat_map(|row| self.operands(row, true));
                return items.fold(text, |text, item| text + "- " + &item + "\n");
            }
        };
        text += &format!("| {columns} | Description |\n|---|---|---|---|\n");
        rows.iter().fold(text, |text, row| text + &self.row(row, schema.class))
    }

    fn row(&self, row: &Row, class: Class) -> String {
        let numbers: Vec<_> = row.numbers.iter().map(Numbers::to_string).collect();
        let numbers = if numbers.is_empty() { "other".into() } else { numbers.join(BREAK) };
        let names: Vec<_> =
            [&row.name].into_iter().chain(row.aliases).map(|it| escaped(it)).collect();
        let operands = self.operands(row, class != Class::Mask);
        let mut description = doc(row.doc, BREAK, "\\|");
        if row.terminator {
            description += if description.is_empty() { "*Terminator.*" } else { " *Terminator.*" };
        }
        format!("| {numbers} | {} | {} | {description} |\n", names.join(", "), operands.join(BREAK))
    }

    fn operands(&self, row: &Row, are_named: bool) -> Vec<String> {
        let notes = row.notes.iter().map(|note| with_code_spans(note, "\\|"));
        row.fields.iter().map(|field| self.operand(row, field, are_named)).chain(notes).collect()
    }

    /// A flag's parameter has no name or doc comment of its own.
    fn operand(&self, row: &Row, field: &Field, is_named: bool) -> String {
        let layout = self.layout(row, field);
        let (relations, Layout { before, derived, after, .. }) = (layout.relations(), layout);
        let link = derived.map(|name| format!("[{}](#{})", escaped(&name), anchor(&name)));
        let [before, after] =
            [before, after + &relations].map(|text| escaped(&text.replace(IN_PATTERN, "")));
        let mut text = before + &link.unwrap_or_default() + &after;
        if let Some(role) = layout::role_of(field) {
            text += &format!(" ({role})");
        }
        if is_named && !field.name.starts_with(|c: char| c.is_ascii_digit()) {
            text = format!("{}: {text}", escaped(field.name));
        }
        if is_named && !field.doc.is_empty() {
            text += &format!(". {}", doc(field.doc, " ", "\\|"));
        }
        text
    }
}

fn anchor(name: &str) -> String {
    format!("type-{}", name.to_lowercase().replace('.', "-"))
}

/// A doc comment with `separator` between its paragraphs, and each `|` in its code written as `bar`.
fn doc(comment: &str, separator: &str, bar: &str) -> String {
    let (mut paragraphs, mut in_code) = (std::vec![String::new()], false);
    for line in comment.lines().map(|line| inert(&line.replace('\t', "    "))) {
        let is_fence = line.trim_start().starts_with("```");
        in_code ^= is_fence;
        if is_fence || line.trim().is_empty() {
            paragraphs.push(String::new());
        } else if in_code {
            paragraphs.push(if line.contains('`') { line } else { format!("`{line}`") });
        } else if line.trim_start().starts_with("- ") || line.trim_start().starts_with("* ") {
            paragraphs.push(line);
        } else if let Some(paragraph) = paragraphs.last_mut() {
            paragraph.extend([" ", line.trim()]);
        }
    }
    let filled = paragraphs.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    filled.map(|text| with_code_spans(text, bar)).collect::<Vec<_>>().join(separator)
}

fn with_code_spans(mut rest: &str, bar: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
        && !code.is_empty()
        && !after.starts_with('`')
    {
        text += &format!("{}`{}`", escaped(before), code.replace('|', bar));
        rest = after;
    }
    text + &escaped(rest)
}

/// Text that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let characters: Vec<_> = inert(text).chars().collect();
    let is_word = |index| characters.get(index).is_some_and(|c: &char| c.is_alphanumeric());
    let digits = characters.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#' | '!' => true,
            '_' => !(is_word(index.wrapping_sub(1)) && is_word(index + 1)),
            '-' | '+' | '=' => index == 0,
            '.' | ')' => index > 0 && index == digits,
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([character]));
    }
    escaped
}
