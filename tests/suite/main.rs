//! Tests of the built program. They are one binary, since each would have to link the whole library.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod cards;
mod command_line;
mod desktops;
mod journeys;
mod layers;
mod mishaps;
mod program;
mod viewport;
mod window;
mod x_server;
