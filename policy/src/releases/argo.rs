//! The table of Argo Rollouts' behaviours.
//!
//! For a new release, raise [`ArgoVersion::NEWEST`]. If it starts to do something, add a row; if it
//! stops, give that row an `until`. Add the Helm charts that install it to `charts.tsv`.

use super::ArgoVersion;
use super::table::{Row, behaviours};
use super::version::NEWEST_PATCH;

impl ArgoVersion {
    /// The newest release whose fields and behaviour are all known.
    pub const NEWEST: Self = Self(1, 10, NEWEST_PATCH);
    /// The release for which objects are judged when nothing names one. It is the one that `plan` and
    /// `weights` have been held against. What only a newer one accepts is then a note, and no error.
    pub const DEFAULT: Self = Self(1, 9, NEWEST_PATCH);
    /// Where the table starts.
    pub const OLDEST: Self = Self(1, 0, 0);
}

behaviours! {
    GateTemplatesStandAlone since (1, 0):
        "Each template of an analysis that a release waits for must declare the arguments it uses",
    BackgroundTemplatesStandAlone since (1, 0):
        "A template of a background analysis gets no defaults from the others",
    CountFromDefaults since (1, 0):
        "A metric's `count` is validated with its template's defaults alone",
    IstioHttpRoutes since (1, 0):
        "Without `routes`, the first http route of a VirtualService is the Rollout's",

    IstioTlsRoutes since (1, 1):
        "Without `tlsRoutes`, the first tls route of a VirtualService is the Rollout's",
    ProgressDeadlineAbort since (1, 1):
        "`progressDeadlineAbort` aborts a release that misses its deadline",
    DynamicStableScale since (1, 1):
        "With `dynamicStableScale`, an abort takes the weight from the number of pods",
    AlbExperimentWeights since (1, 1):
        "An experiment's `weight` works with ALB",
    SmiExperimentWeights since (1, 1):
        "An experiment's `weight` works with SMI",

    IstioExperimentWeights since (1, 2):
        "An experiment's `weight` works with Istio",
    IstioDropsDestinations since (1, 2):
        "A third destination of a route is deleted, and no longer gets the Rollout rejected",
    IstioPrunesSubsets since (1, 2):
        "Subsets other than stable, canary and those of experiments are deleted",
    AlbPingPong since (1, 2):
        "`pingPong` works with ALB",
    AlbPanicsWithoutService since (1, 2):
        "An Ingress path with no Service before the Rollout's own makes the controller panic",
    FieldRefBeyondMetadata since (1, 2):
        "An analysis argument's `fieldRef` can read more than `metadata`",
    RoundsWithinSurge since (1, 2):
        "With no router, pod counts are rounded to stay within `maxSurge`",
    PromotionWeightFromPods since (1, 2):
        "With `dynamicStableScale`, a full promotion takes the weight from the number of pods",
    ValidatesServiceSelector since (1, 2):
        "A Service whose selector does not match the pod template gets the Rollout rejected",

    IstioHeaderRoutes since (1, 3):
        "`setHeaderRoute` works with Istio",
    IstioMirrorRoutes since (1, 3):
        "`setMirrorRoute` works with Istio",
    IstioReordersRoutes since (1, 3):
        "Each change of weight rebuilds the http routes by name, with the managed ones first",
    IstioSkipsNamedRoute since (1, 3) until (1, 8, 3):
        "Without `routes`, a lone http route that has a name gets no weights",

    IstioTcpRoutes since (1, 4):
        "Without `tcpRoutes`, the first tcp route of a VirtualService is the Rollout's",
    AlbHeaderRoutes since (1, 4):
        "`setHeaderRoute` works with ALB",
    AlbReadsEveryPath since (1, 4):
        "With `managedRoutes`, every path of every rule of an Ingress is read",
    ServesEveryExperiment since (1, 4) until (1, 4, 1):
        "An experiment's template gets a Service even if it has no `weight`",

    ApisixHeaderRoutes since (1, 5):
        "`setHeaderRoute` works with APISIX",

    NginxCopiesTls since (1, 6):
        "The canary Ingress gets the `tls` of the stable one",

    IstioPingPong since (1, 7):
        "`pingPong` works with Istio",
    NginxMaxWeight since (1, 7):
        "`maxTrafficWeight` works with NGINX",
    PluginMaxWeight since (1, 7):
        "`maxTrafficWeight` works with a router plugin",
    PluginHeaderRoutes since (1, 7):
        "`setHeaderRoute` works with a router plugin",
    ServicesOptional since (1, 7):
        "Only the built-in routers need `stableService` and `canaryService`",
    AbortWeightNotNegative since (1, 7):
        "With `dynamicStableScale`, an abort no longer gives the canary a negative weight",
    WeightOverflows since (1, 7):
        "With `dynamicStableScale`, `maxTrafficWeight` times the pods can overflow 32 bits",

    PluginExperimentWeights since (1, 8):
        "An experiment's `weight` works with a router plugin",
    FailureLimitOff since (1, 8):
        "A `failureLimit` of -1 switches the limit off",
    RemovesRoutesWithoutPods since (1, 8):
        "Managed routes are removed whenever the canary has no available pod",
    WeightWaitsForStable since (1, 8, 1):
        "No weight changes while the stable ReplicaSet has too few available pods for its share",
    InconclusiveRunHolds since (1, 8, 2):
        "A background analysis that is inconclusive during a pause step is no longer started again",

    FrozenSelector since (1, 9):
        "The CRD forbids changing a Rollout's selector",
    IstioAdditionalSubsets since (1, 9):
        "Destinations in `additionalSubsetNames` keep their weights",
    ReplicaProgressThreshold since (1, 9):
        "A step waits for the pods that `replicaProgressThreshold` asks for",

    PluginMirrorRoutes since (1, 10):
        "`setMirrorRoute` works with a router plugin",
    PluginPingPong since (1, 10):
        "`pingPong` works with a router plugin",
    TraefikIoGroup since (1, 10):
        "A TraefikService is sought in `traefik.io`, and no longer in `traefik.containo.us`",
    MinPodsWithinReplicas since (1, 10):
        "`minPodsPerReplicaSet` counts for no more than `replicas`",
    IstioDottedNames since (1, 10):
        "In a VirtualService's name the namespace follows the last dot, and no longer the first",
    ConditionsBranchAndChain since (1, 10):
        "A metric's condition can use `if` and `else`, and chain comparisons",
    DatadogRequestTimeout since (1, 10):
        "A Datadog metric's `requestTimeout` must be a positive duration",
    JobWithoutImageIsInconclusive since (1, 10):
        "A metric's Job whose image cannot be pulled is inconclusive, which pauses the release",
    CanaryRollbackIsAnalysed since (1, 10):
        "A canary's return to pods that still wait out `scaleDownDelaySeconds` no longer skips analysis",
    ValidatesPrivileged since (1, 10, 1):
        "A privileged container is validated as one, so it may have a `Bidirectional` mount",
}
