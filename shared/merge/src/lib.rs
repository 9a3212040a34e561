//! Merges a chat's changes into the site: three trees in, a tree and its conflicts out.

mod file;
mod markers;
#[cfg(test)]
mod tests;
mod trees;

pub use file::{FileMerge, merge_file};
pub use markers::marked_files;
pub use trees::{Merged, Sides, merge_trees};
