//! Questions that exact geometry answers: what is wrong with a scene, what has changed, and how a pick was worked out.

mod cancel;
mod check;
mod cut;
mod diff;
mod disagreement;
mod memo;
mod nearest_depth;
mod painting;
mod quality;
#[cfg(test)]
mod tests;
mod walls;
mod working;

pub(crate) use cancel::Cancel;
pub(crate) use check::{Amount, CheckOptions, Limits, MeshFacts, Problem, Report, Site};
pub(crate) use cut::{Cut, Piece};
pub(crate) use diff::{Change, ChangeKind, Diff, Kinship, Reshaped};
pub(crate) use disagreement::{Disagreement, Verdict, VerdictMap};
pub(crate) use nearest_depth::nearest_depth_in_view;
pub(crate) use painting::{ChangeColors, Painting, Tint, WallColors};
pub(crate) use quality::FitQuality;
pub(crate) use working::{Test, Unprojection, Working};
