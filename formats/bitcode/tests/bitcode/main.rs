//! Bitcode, on streams that the tests build and on one small module from clang.

mod container;
mod damage;
mod editing;
mod edits;
mod joined;
mod limits;
mod listing;
mod members;
mod memory;
mod names;
mod positions;
mod properties;
mod records;
mod renumbering;
mod streams;
