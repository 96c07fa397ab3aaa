//! The limit on struct members and `switch` selectors, which is checked on the tokens of WGSL and of GLSL.

use crate::shader::limits::MAX_MEMBERS;

/// The index of the offending token, and the message.
pub(in crate::shader) type LimitError = (usize, String);

/// Limits struct members and `switch` selectors, because compilers compare them pairwise. `member_markers` are the
/// symbols that occur once per struct member.
pub(in crate::shader) fn check_member_counts<'a>(
    tokens: impl Iterator<Item = &'a str>,
    member_markers: &[&str],
) -> Result<(), LimitError> {
    // For each open bracket: whether it opens a struct, and its member or selector count so far.
    let (mut open_brackets, mut previous_tokens) = (Vec::new(), [""; 2]);
    for (i, token) in tokens.enumerate() {
        match (token, open_brackets.last_mut()) {
            ("(" | "[" | "{", _) => open_brackets.push((token == "{" && previous_tokens.contains(&"struct"), 0)),
            (")" | "]" | "}", _) => drop(open_brackets.pop()),
            (_, Some((true, count))) => *count += usize::from(member_markers.contains(&token)),
            ("case", Some((_, count))) | (",", Some((_, count @ 1..))) => *count += 1,
            _ => {}
        }
        match open_brackets.last().filter(|(_, count)| *count > MAX_MEMBERS) {
            Some((true, _)) => {
                return Err((
                    i,
                    tr!(
                        "this struct has more than {MAX_MEMBERS} members",
                        "この構造体はメンバーが {MAX_MEMBERS} 個を超えています"
                    ),
                ));
            }
            Some((false, _)) => {
                return Err((
                    i,
                    tr!(
                        "this `switch` has more than {MAX_MEMBERS} cases",
                        "この `switch` は `case` が {MAX_MEMBERS} 個を超えています"
                    ),
                ));
            }
            None => previous_tokens = [previous_tokens[1], token],
        }
    }
    Ok(())
}
