//! Accelerates a large `scene` by evaluating, at each point, only the shapes that affect its value there.
//!
//! The `interpreter` executes `scene` symbolically, and `tree` finds its unions, intersections and blends. `kinds`
//! moves the numbers of the shapes to a table, and `evaluator` generates a `scene` that reads it. For each cell of a
//! `grid`, `octants` drops the operands that are out of reach. The field keeps its value everywhere, up to rounding, so
//! shadows, occlusion and step counts stay as they are.

mod arithmetic;
mod blend;
mod bounds;
mod domain;
mod encoding;
mod evaluator;
mod functions;
mod graph;
mod grid;
mod interpreter;
mod kinds;
mod lanes;
mod linear;
mod octants;
mod prediction;
mod scene;
mod tables;
mod tape;
mod tree;
mod writer;

pub use interpreter::UniformWords;
pub use prediction::ShapeCountPrediction;
pub use scene::{PrunedScene, SceneAnalysis};
pub use tables::{SceneTables, TableBuilder};
