//! Messages about unknown keys in user-edited files.

/// The candidate that `key` is most likely a misspelling or a longer or shorter form of.
pub(super) fn find_similar_key<'a>(key: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_KEY_LENGTH: usize = 64;
    const MIN_COMMON_PREFIX_LENGTH: usize = 4;
    let lowercase_key = Some(key).filter(|key| key.len() <= MAX_KEY_LENGTH)?.to_lowercase();
    let scored = candidates.into_iter().filter(|candidate| *candidate != key).filter_map(|candidate| {
        let lowercase = candidate.to_lowercase();
        let distance = strsim::osa_distance(&lowercase_key, &lowercase);
        let prefix_length = lowercase_key.chars().zip(lowercase.chars()).take_while(|(a, b)| a == b).count();
        let is_similar = distance <= lowercase.chars().count() / 3 || prefix_length >= MIN_COMMON_PREFIX_LENGTH;
        is_similar.then_some((distance, candidate))
    });
    scored.min().map(|(_, candidate)| candidate)
}

/// Says that `key` is ignored, and suggests one of `known_keys` or lists them all.
pub(super) fn describe_unknown_key(key: &str, known_keys: &[&str]) -> String {
    match find_similar_key(key, known_keys.iter().copied()) {
        Some(similar) => describe_misspelled_key(key, similar),
        None => tr!(
            "`{key}` is unknown and is ignored; the keys here are {}",
            "`{key}` は不明なキーなので無視します。ここで使えるのは {} です",
            known_keys.join(", ")
        ),
    }
}

pub(super) fn describe_misspelled_key(key: &str, suggestion: &str) -> String {
    tr!(
        "`{key}` is unknown and is ignored; did you mean `{suggestion}`?",
        "`{key}` は不明なキーなので無視します。`{suggestion}` の間違いではありませんか？"
    )
}
