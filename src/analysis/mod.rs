//! Questions about picking itself: how a pick was worked out, how well volumes fit, and where modes disagree.

mod disagreement;
mod nearest_depth;
mod quality;
#[cfg(test)]
mod tests;
mod working;

pub(crate) use disagreement::{Disagreement, Verdict, VerdictMap};
pub(crate) use nearest_depth::nearest_depth_in_view;
pub(crate) use quality::FitQuality;
pub(crate) use working::{Test, Unprojection, Working};
