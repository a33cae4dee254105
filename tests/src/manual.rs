//! Runs the manual's examples.

#[doc = include_str!("../../docs/instructions.md")]
mod instructions {}

#[doc = include_str!("../../docs/operands.md")]
mod operands {}

#[doc = include_str!("../../docs/context.md")]
mod context {}

#[doc = include_str!("../../docs/labels.md")]
mod labels {}

#[doc = include_str!("../../docs/interpreters.md")]
mod interpreters {}

#[doc = include_str!("../../docs/emulators.md")]
mod emulators {}

#[doc = include_str!("../../docs/text.md")]
mod text {}

#[doc = include_str!("../../docs/processor.md")]
mod processor {}

#[doc = include_str!("../../docs/assembly.md")]
mod assembly {}

#[doc = include_str!("../../docs/tools.md")]
mod tools {}

#[doc = include_str!("../../docs/command.md")]
mod command {}

#[doc = include_str!("../../docs/pdl.md")]
mod pdl {}

#[doc = include_str!("../../docs/spirv.md")]
mod spirv {}

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/limits.md")]
mod limits {}

#[doc = include_str!("../../docs/patterns.md")]
mod patterns {}

#[doc = include_str!("../../docs/bitcode.md")]
mod bitcode {}

#[doc = include_str!("../../docs/modules.md")]
mod modules {}

#[doc = include_str!("../../docs/tutorial.md")]
mod tutorial {}

#[doc = include_str!("../../docs/files.md")]
mod files {}

#[doc = include_str!("../../docs/ir.md")]
mod ir {}

#[doc = include_str!("../../docs/cutting.md")]
mod cutting {}

#[doc = include_str!("../../docs/releases.md")]
mod releases {}
