//! What is found out about the scene in the background, and how it is shown: problems, changes and size.

pub(super) mod background;
pub(super) mod change_words;
pub(super) mod changes;
pub(super) mod problem_words;
pub(super) mod problems;
pub(super) mod showing;
pub(super) mod sizing;
