//! Argo CD's build environment: `$ARGOCD_APP_NAME` and the like.

/// Expands `$NAME` and `${NAME}` as Argo CD does in Helm parameters and value file names.
/// An unknown variable is empty, and `$$` is `$`.
pub fn expand_build_environment(text: &str, variable: &dyn Fn(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    // Known once, so that many unclosed `${` do not each search the whole text.
    let after_last_brace = text.rsplit('}').next().map_or(0, str::len);
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let (name, tail) = match after.strip_prefix('{') {
            Some(open) if open.len() > after_last_brace => open.split_once('}').unwrap_or(("", open)),
            Some(open) => ("", open),
            None => match bare_name_length(after) {
                0 => ("$", after),
                length => after.split_at(length),
            },
        };
        match name {
            "" => {}
            "$" => expanded.push('$'),
            _ => expanded.extend(variable(name)),
        }
        rest = tail;
    }
    expanded + rest
}

fn bare_name_length(text: &str) -> usize {
    // As in a shell, `$1` and `$?` are variables of one character.
    if text.starts_with(|c: char| c.is_ascii_digit() || "*#$@!?-".contains(c)) {
        return 1;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
