//! Reading and writing whole files, and the side files that go with them.

pub(super) mod atomic;
pub(super) mod names;
pub(super) mod output;
pub(super) mod ownership;
pub(super) mod side_files;
pub(super) mod superseded;
pub(super) mod whole_file;
