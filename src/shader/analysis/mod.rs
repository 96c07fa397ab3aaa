//! Source analysis for the editor: syntax highlighting, hover, completion, and the edits that change a number, a color
//! or a name. It accepts malformed source.

mod color;
mod completion;
mod glsl;
mod number;
mod outline;
mod resolve;
mod rewrite;
mod role;
mod source_edits;
mod vector_usage;

pub use color::ColorLiteral;
pub use completion::{CallSite, Completions};
pub use number::NumberLiteral;
pub use outline::Outline;
pub use rewrite::{Rewrite, RewriteError};
pub use role::TokenRole;
pub use source_edits::{attach_image, write_params_to_source};

pub use super::symbols::symbol::{Symbol, SymbolKind, SymbolOrigin};
use super::symbols::{builtins, symbol};
