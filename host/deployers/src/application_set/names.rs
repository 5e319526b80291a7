//! Argo CD's two ways to make a Kubernetes name of any text.

/// The `normalize` function, and the parameters that end in `Normalized`.
pub(super) fn normalize(text: &str) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' };
    let name: String = text.to_lowercase().chars().map(allowed).take(253).collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// The `slugify` function. With `whole_words`, a long name is cut at a dash where it has one.
pub(super) fn slugify(text: &str, max_length: usize, whole_words: bool) -> String {
    let mut name = normalize(text);
    if !whole_words {
        name.truncate(max_length);
    }
    let mut slug = name.split(['-', '.']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if max_length > 0 && slug.len() > max_length {
        slug.truncate(slug[..=max_length].rfind('-').unwrap_or(max_length));
    }
    slug
}
