//! Which object a name means.

use policies_tests::Sandbox;
use policies_tests::samples::{blue_green, in_namespace, rollout, service};

/// What became of the Rollouts' references to the Service `web`.
#[derive(Debug, PartialEq)]
enum Resolved {
    Matching,
    Other,
    Nothing,
}

fn resolve(files: &[(&str, &str)], args: &str) -> Resolved {
    let run = Sandbox::with(files).run(&format!("check {args} --format json"));
    match (run.code, run.findings().iter().any(|finding| finding["rule"] == "reference/not-found")) {
        (0, false) => Resolved::Matching,
        (0, true) => Resolved::Nothing,
        (1, false) => Resolved::Other,
        _ => panic!("{run:#?}"),
    }
}

#[test]
fn the_nearest_object_wins() {
    let (rollout, right, wrong) = (blue_green("a"), service("a"), service("b"));
    let together = format!("{rollout}---\n{right}");
    assert_eq!(resolve(&[("p/r.yaml", &together), ("p/s.yaml", &wrong)], "."), Resolved::Matching);
    for (near, far) in
        [("p/x/s.yaml", "p/s.yaml"), ("p/x/s.yaml", "p/x/deep/s.yaml"), ("p/y/s.yaml", "q/s.yaml")]
    {
        assert_eq!(
            resolve(&[("p/x/r.yaml", &rollout), (near, &right), (far, &wrong)], "."),
            Resolved::Matching
        );
        assert_eq!(resolve(&[("p/x/r.yaml", &rollout), (near, &wrong), (far, &right)], "."), Resolved::Other);
    }
}

#[test]
fn environments_with_the_same_names_do_not_meet() {
    let files = [
        ("prod/rollout.yaml", &*blue_green("a")),
        ("prod/service.yaml", &service("a")),
        ("staging/rollout.yaml", &blue_green("b")),
        ("staging/service.yaml", &service("b")),
    ];
    assert_eq!(resolve(&files, "."), Resolved::Matching);
    assert_eq!(resolve(&files, "staging/service.yaml prod staging/rollout.yaml"), Resolved::Matching);
}

#[test]
fn objects_that_each_have_their_own_service_do_not_share_one() {
    let with_service = |name| blue_green("a").replacen("name: a", name, 1) + "---\n" + &service("a");
    let files = [("x.yaml", &*with_service("name: left")), ("y.yaml", &with_service("name: right"))];
    assert_eq!(resolve(&files, "."), Resolved::Matching);
}

#[test]
fn rivals_that_are_equally_near_are_not_guessed_between() {
    let files =
        [("base/r.yaml", &*blue_green("a")), ("x/s.yaml", &service("b")), ("y/s.yaml", &service("c"))];
    assert_eq!(resolve(&files, "."), Resolved::Nothing);
}

#[test]
fn an_unstated_namespace_matches_any_until_the_flag_names_it() {
    let files = [("r.yaml", &*blue_green("a")), ("s.yaml", &in_namespace("shop", &service("a")))];
    assert_eq!(resolve(&files, "."), Resolved::Matching);
    assert_eq!(resolve(&files, ". --namespace shop"), Resolved::Matching);
    assert_eq!(resolve(&files, ". --namespace other"), Resolved::Nothing);
}

#[test]
fn live_objects_answer_only_what_the_input_does_not() {
    let files = [("r.yaml", &*blue_green("a")), ("s.yaml", &service("a")), ("live.yaml", &service("b"))];
    assert_eq!(resolve(&files, "r.yaml --live live.yaml"), Resolved::Other);
    assert_eq!(resolve(&files, "r.yaml s.yaml --live live.yaml"), Resolved::Matching);
}

#[test]
fn a_search_does_not_choose_between_equally_near_namesakes() {
    let routing = "    canary:\n      stableService: old\n      canaryService: new\n      trafficRouting:\n        \
                   istio: {virtualService: {name: web, routes: [primary]}}\n";
    let routes = |name: &str| {
        format!(
            "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {{name: web}}\nspec:\n  http:\n  \
             - {{name: {name}, route: [{{destination: {{host: old}}, weight: 100}}, {{destination: {{host: new}}}}]}}\n"
        )
    };
    let rollout = rollout("10").replace("    canary:\n", routing);
    let files = [("r/r.yaml", &*rollout), ("a/v.yaml", &routes("other")), ("b/v.yaml", &routes("primary"))];
    let sandbox = Sandbox::with(&files);
    assert_eq!(sandbox.run("check r a").code, 1);
    let run = sandbox.run("check .");
    assert!(run.code == 0 && run.stdout.contains("VirtualService `web` was not found"), "{run:#?}");
}
