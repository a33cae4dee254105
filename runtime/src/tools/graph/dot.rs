//! Graphs in the language of Graphviz.

use alloc::collections::BTreeSet;
use core::fmt::{self, Display, Formatter, Write};

use super::{Block, Graph};

/// The characters of a line that are drawn. Graphviz cannot lay out a box of any width.
const WIDEST_LINE: usize = 200;
/// The lines of a block that are drawn at either end, for the same reason.
const LINES_AT_AN_END: usize = 1000;

/// Displays graphs as one picture for Graphviz, each in a frame with its name.
///
/// ```
/// use opcodec::graph::{Dot, Graph};
///
/// let text = Dot(&[Graph::new("main"), Graph::new("\"odd\"")]).to_string();
/// assert!(text.starts_with("digraph {") && text.contains(r#"label="\"odd\"""#));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Dot<'g>(pub &'g [Graph]);

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("digraph {\n  fontname=Courier\n  node [shape=box fontname=Courier]\n")?;
        f.write_str("  edge [fontname=Courier]\n")?;
        self.0.iter().enumerate().try_for_each(|(index, graph)| write_graph(f, index, graph))?;
        f.write_str("}\n")
    }
}

fn write_graph(f: &mut Formatter<'_>, index: usize, graph: &Graph) -> fmt::Result {
    writeln!(f, "  subgraph cluster_{index} {{\n    label=\"{}\"", Escaped(&graph.name))?;
    let mut drawn: BTreeSet<_> = graph.blocks.iter().map(|block| block.id).collect();
    for block in &graph.blocks {
        write!(f, "    g{index}_{} [label=\"", block.id)?;
        write_lines(f, block)?;
        f.write_str("\"]\n")?;
        for edge in &block.edges {
            if drawn.insert(edge.to) {
                writeln!(f, "    g{index}_{} [label=\"missing\" style=dashed]", edge.to)?;
            }
            write!(f, "    g{index}_{} -> g{index}_{}", block.id, edge.to)?;
            if !edge.label.is_empty() {
                write!(f, " [label=\"{}\"]", Escaped(&edge.label))?;
            }
            f.write_char('\n')?;
        }
    }
    f.write_str("  }\n")
}

/// Each line is a string of its own, joined by `+`, since Graphviz limits the length of one.
fn write_lines(f: &mut Formatter<'_>, block: &Block) -> fmt::Result {
    write!(f, "{}:\\l", Escaped(&block.name))?;
    let left_out = LINES_AT_AN_END..block.lines.len().saturating_sub(LINES_AT_AN_END);
    for (index, line) in block.lines.iter().enumerate() {
        if !left_out.contains(&index) {
            write!(f, "\"\n      + \"  {}\\l", Escaped(line))?;
        } else if index == left_out.start {
            write!(f, "\"\n      + \"  ... {} more\\l", left_out.len())?;
        }
    }
    Ok(())
}

/// The inside of a quoted string that Graphviz draws as it is.
struct Escaped<'t>(&'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(WIDEST_LINE) {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '&' => f.write_str("&amp;")?,
                // SVG, which Graphviz writes, cannot hold the last two.
                _ if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => {
                    write!(f, "\\{}", character.escape_default())?;
                }
                _ => f.write_char(character)?,
            }
        }
        if characters.next().is_some() { f.write_str("...") } else { Ok(()) }
    }
}
