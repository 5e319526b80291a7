//! Renders a chart although a `required` value is missing, as one that a pipeline passes is.

use super::is_template;
use crate::render::{Job, Program, Stage, UNKNOWN};
use crate::repository::File;
use crate::skip::Obstacle;

/// The job's stage with a stand-in for each missing value, if that is what failed and it could hide a release.
pub fn without_required(job: &Job, obstacle: &Obstacle) -> Option<Stage> {
    let is_worth_it = job.may_give_release() || job.may_give_deployer();
    if !matches!(job.program, Program::Helm(_))
        || !obstacle.reason.contains("execution error at")
        || !is_worth_it
    {
        return None;
    }
    let mut stage = job.stage.clone();
    for (path, file) in
        job.stage.files().filter(|(path, file)| is_template(path) && file.contains("required"))
    {
        stage.add(path, File::made(with_defaults(&file.source().text)));
    }
    Some(stage)
}

/// Turns each `required MESSAGE` in an action into `default "unknown…"`.
fn with_defaults(template: &str) -> String {
    let (mut edited, mut done) = (String::new(), 0);
    for (at, word) in template.match_indices("required ") {
        let before = template[..at].trim_end();
        let is_call = ["{{", "{{-", "(", "|", "=", " if", " with"].iter().any(|end| before.ends_with(end));
        let rest = template[at + word.len()..].trim_start();
        if at >= done
            && is_call
            && before.rfind("{{") > before.rfind("}}")
            && let Some(length) = argument_length(rest)
        {
            edited += &format!("{}default \"{UNKNOWN}\"", &template[done..at]);
            done = template.len() - rest.len() + length;
        }
    }
    edited + &template[done..]
}

/// The length of the string, variable or call in brackets that `text` starts with.
fn argument_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '`') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') if depth > 0 => depth -= 1,
            (None, _) if depth == 0 && (character.is_whitespace() || ")}|".contains(character)) => {
                return Some(at);
            }
            (None, _) => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::with_defaults;

    #[test]
    fn every_form_of_the_call_gets_a_default_and_other_text_stays() {
        for (template, expected) in [
            (r#"{{ required "a \" b" .Values.x }}"#, "{{ D .Values.x }}"),
            (r#"{{ .Values.x | required "a"}}"#, "{{ .Values.x | D}}"),
            (r#"{{- $x := (required (printf "%s)" .Name) .Values.x) }}"#, "{{- $x := (D .Values.x) }}"),
            ("{{ required $why .Values.x }} # (required here)", "{{ D .Values.x }} # (required here)"),
        ] {
            assert_eq!(with_defaults(template), expected.replace('D', "default \"unknown-to-rollguard\""));
        }
    }
}
