use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const DEADLINE: i64 = 600;

/// Every JSON Pointer into a value.
fn pointers(value: &Value, here: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.replace('/', "~1"), field)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    let below: Vec<_> =
        children.into_iter().flat_map(|(key, child)| pointers(child, format!("{here}/{key}"))).collect();
    below.into_iter().chain([here]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Whatever the autoscaler and the old pods do meanwhile.
    #[test]
    fn flapping_always_ends_in_stalled(
        best in 0..10_u32,
        flaps in vec((1..120_i64, 0..10_u32, 10..30_u32, 50..300_u32, 0..20_u32), 1..40),
        with_replica_sets: bool,
    ) {
        let mut story = Story::canary(with_replica_sets);
        story.up(best).at(0);
        let mut now = 0;
        for (gap, available, wanted, old, old_down) in flaps {
            now += gap;
            story.patch(json!({"spec": {"replicas": wanted + old}}));
            let verdict = story.pods((available.min(best), wanted), (old - old_down, old)).at_second(now);
            prop_assert_eq!(verdict.phase == Phase::Stalled, now >= DEADLINE);
        }
        prop_assert_eq!(story.at_second(now.max(DEADLINE)).since, Some(second(DEADLINE)));
    }

    /// Whatever is lost, and however long it is paused, between one best and the next.
    #[test]
    fn steady_progress_never_stalls(
        rises in vec((1..DEADLINE, 0..100_i64, 0..40_u32, 0..5000_i64), 1..30),
        with_replica_sets: bool,
    ) {
        let mut story = Story::canary(with_replica_sets);
        story.at(0);
        let mut now = 0;
        for (best, (gap, dip_percent, lost, paused)) in (0_u32..).zip(rises) {
            let dip = now + gap * dip_percent / 100;
            story.pods((best.saturating_sub(lost), 50), (50, 50));
            prop_assert_eq!(story.patch(json!({"spec": {"paused": true}})).at_second(dip).phase, Phase::Waiting);
            story.patch(json!({"spec": {"paused": false}})).at_second(dip + paused);
            now += gap + paused;
            prop_assert_eq!(story.at_second(now).phase, Phase::Progressing);
            prop_assert_eq!(story.pods((best + 1, 50), (50, 50)).at_second(now).phase, Phase::Progressing);
        }
    }

    #[test]
    fn seeing_the_same_thing_twice_changes_nothing(counts in vec((0..400_i64, 0..10_u32, any::<bool>()), 1..20)) {
        let mut story = Story::canary(true);
        let mut now = 0;
        for (gap, available, paused) in counts {
            now += gap;
            let first = story.up(available).patch(json!({"spec": {"paused": paused}})).at_second(now);
            let state = story.state.clone();
            prop_assert_eq!(story.at_second(now), first);
            prop_assert_eq!(&story.state, &state);
        }
    }
}

#[test]
fn no_value_of_any_field_at_any_time_panics() {
    let mut story = paused(json!({"duration": 60}));
    routed(&mut story, 0).related.push(pod("a", "new", (0, 0), false, 3));
    for story in [story, flagger::canary("Progressing")] {
        judge_every_mistake(&std::iter::once(story.workload).chain(story.related).collect());
    }
}

fn judge_every_mistake(sound: &Value) {
    let mut judged = 0;
    for pointer in pointers(sound, String::new()) {
        for value in [json!(i64::MAX), json!(i64::MIN), json!(u32::MAX), json!("x"), json!([[]]), json!({})] {
            let mut objects = sound.clone();
            *objects.pointer_mut(&pointer).unwrap() = value;
            let (workload, related) =
                (objects[0].to_string(), objects.as_array().into_iter().flatten().skip(1));
            let related: Vec<_> = related.map(Value::to_string).collect();
            related.iter().chain([&workload]).for_each(|object| drop(condense(object)));
            let mut state = None;
            for time in ["9999-12-30T22:00:00Z", "0000-01-01T00:00:00Z"] {
                let observation =
                    Observation { time: time.into(), workload: workload.clone(), related: related.clone() };
                let _ = explain(None, &observation, &[]);
                state = step(state.as_deref(), &observation, &[]).ok().map(|outcome| outcome.state);
                judged += usize::from(state.is_some());
            }
        }
    }
    assert!(judged > 500, "only {judged} were judged");
}
