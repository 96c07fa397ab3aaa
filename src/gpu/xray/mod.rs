//! Inspection of a `scene`: debug views, ray traces, ray diagrams and the field check. All of them record the calls
//! that the user's code makes to `scene`.

mod check;
mod diagram;
mod support;
mod trace;

pub use diagram::{DiagramOptions, RayDiagram};
pub use support::describe_unsupported_view;

pub use super::{
    format::{format_number, format_point},
    ray_trace::{MarchStep, MarchTermination, RayTrace},
    xray_view::{Axis, Legend, SlicePlane, XrayView},
};
