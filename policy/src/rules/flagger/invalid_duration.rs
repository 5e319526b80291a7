use crate::model::duration;
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/invalid-duration",
    severity: Severity::Error,
    summary: "A Canary has an invalid interval or timeout",
    why: "The API server rejects a value that does not start with whole minutes or seconds. Write `60m`, \
          not `1h`. It accepts `5min`, but Flagger cannot read that. A webhook or metric with such a value \
          fails every time.\n\n\
          Two cases are warnings. An analysis with an unreadable interval runs every minute. An analysis \
          never runs more often than every 10 seconds.",
    bad: "
interval: 1h
",
    good: "
interval: 60m
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

const LEAST_INTERVAL_SECONDS: i64 = 10;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let interval = canary.analysis().get("interval");
    check_field(interval, "the analysis will run every minute", Severity::Warning, cx);
    for metric in canary.metrics() {
        check_field(metric.0.get("interval"), "this metric's query will fail", Severity::Error, cx);
    }
    for hook in canary.webhooks() {
        check_field(hook.get("timeout"), "every call to this webhook will fail", Severity::Error, cx);
    }
    let seconds = interval.text().filter(|text| fits_schema(text)).and_then(duration::seconds);
    if seconds.is_some_and(|seconds| seconds < LEAST_INTERVAL_SECONDS) {
        cx.report(
            interval,
            format!("Flagger will run the analysis every {LEAST_INTERVAL_SECONDS}s, not every {interval}"),
            format!("use `{LEAST_INTERVAL_SECONDS}s` or more"),
        )
        .severity(Severity::Warning);
    }
}

fn check_field(field: Node, if_unreadable: &str, severity: Severity, cx: &mut Context) {
    const HELP: &str = "use whole minutes or seconds, such as `5m` or `30s`";
    match field.str() {
        _ if !field.exists() => {}
        Some(text) if text.contains("${") => {}
        Some(text) if fits_schema(text) => {
            if duration::seconds(text).is_none() {
                cx.report(field, format!("`{text}` is not a duration, so {if_unreadable}"), HELP)
                    .severity(severity);
            }
        }
        text => {
            let message = format!("`{field}` is not in minutes or seconds, so the Canary will be rejected");
            let report = cx.report(field, message, HELP);
            match text.and_then(duration::seconds).filter(|seconds| *seconds > 0) {
                Some(seconds) if seconds % 60 == 0 => {
                    report.fix_by_setting(field, format!("{}m", seconds / 60))
                }
                Some(seconds) if seconds > 60 => report.fix_by_setting(field, format!("{seconds}s")),
                _ => report,
            };
        }
    }
}

/// The schema's pattern, `^[0-9]+(m|s)`, which lets anything follow.
fn fits_schema(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    unit.len() < text.len() && unit.starts_with(['m', 's'])
}
