//! The shaders that Mesa's CPU drivers accept, but render incorrectly or compile for minutes.

use crate::shader::{self, Diagnostic};

/// Mesa's CPU drivers ignore branch conditions nested deeper than 80 levels, a few of which they use themselves.
const MAX_BRANCH_DEPTH: usize = 77;
/// Their compile time is cubic in the size of a dynamically indexed array: 5 s at this scalar count.
const MAX_INDEXED_ARRAY_SIZE: u32 = 512;

pub(super) fn validate_module(module: &naga::Module) -> Result<(), Diagnostic> {
    if let Some(size) = shader::find_large_indexed_array(module, MAX_INDEXED_ARRAY_SIZE) {
        let error = Diagnostic::new_error(tr!(
            "without a GPU, an array that is indexed by a variable can hold only {MAX_INDEXED_ARRAY_SIZE} numbers, and this shader has one of {size}",
            "GPU がない場合、変数を添字にする配列に入る数は {MAX_INDEXED_ARRAY_SIZE} 個までですが、このシェーダーには {size} 個の配列があります"
        ));
        return Err(error.with_hint(tr_static!(
            "Split the array, or keep a table in an `@image` and read it with `textureLoad`.",
            "配列を分けるか、表を `@image` に入れて `textureLoad` で読んでください。"
        )));
    }
    if shader::compute_branch_depth(module) <= MAX_BRANCH_DEPTH {
        return Ok(());
    }
    let error = Diagnostic::new_error(tr!(
        "without a GPU, branches can nest only {MAX_BRANCH_DEPTH} deep",
        "GPU がない場合、分岐の入れ子は {MAX_BRANCH_DEPTH} 段までです"
    ));
    Err(error.with_hint(tr_static!(
        "Each `else if` and each early `return` is one level more. Use a `switch` or an array.",
        "`else if` や途中の `return` も 1 段に数えます。`switch` か配列を使ってください。"
    )))
}
