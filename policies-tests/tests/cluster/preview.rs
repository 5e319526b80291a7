//! `preview --cluster`: the base is what the API server holds, with its defaults.

use policies_tests::cluster::Cluster;
use policies_tests::run;
use policies_tests::samples::{rollout, service};

#[test]
fn each_effect_is_told_from_the_live_objects() {
    let cluster = Cluster::shared();
    let release = format!("{}---\n{}", rollout("20"), service("checkout"));
    let preview = |manifests: &str| {
        run(cluster.rollguard().args(["preview", "-", "--cluster", "--format=json"]), manifests)
    };
    let effects = |manifests: &str| {
        Vec::from_iter(
            preview(manifests).releases().iter().map(|words| words.rsplit(' ').next().unwrap().to_owned()),
        )
    };
    assert_eq!(effects(&release), ["created"]);
    cluster.apply(&release);
    assert_eq!(effects(&release), [""; 0]);
    for (old, new, effect) in [
        ("checkout:1", "checkout:2", "starts"),
        ("[{port: 80}]", "[{port: 81, targetPort: 80}]", "direct"),
        ("5m", "1m", "settings"),
        ("  ports: [", "  clusterIP: None\n  ports: [", "refused"),
    ] {
        assert_eq!(effects(&release.replace(old, new)), [effect], "{new}");
    }
    let dropped = preview(
        &release
            .replace("selector: {app: checkout}", "selector: {app: checkout, tier: web}")
            .replace(" labels: {app: checkout}", " labels: {app: checkout, tier: web}"),
    );
    assert!(
        dropped.code == 1 && dropped.places()[0].starts_with("running/selector-drops-pods"),
        "{dropped:#?}"
    );
}
