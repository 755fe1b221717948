//! Where the scene is seen from: the cameras, and the planes that cut it.

pub(super) mod depths;
pub(super) mod lens;
pub(super) mod observer;
pub(super) mod panes;
pub(super) mod rig;
pub(super) mod section;
