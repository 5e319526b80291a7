package rollguard

import "context"

// ArgoRelease reads a version such as "v1.6.6" or "chart-2.34.3". An empty one is the default, and
// "none" gives nil.
func (p *Policy) ArgoRelease(ctx context.Context, version string) (*ArgoRelease, error) {
	return call[*ArgoRelease](ctx, p, "controllers.release", arguments{"version": version})
}

// ControllerSearches says where to look for the objects that [Policy.InstalledControllers] needs.
func (p *Policy) ControllerSearches(ctx context.Context) ([]Search, error) {
	return call[[]Search](ctx, p, "controllers.searches", arguments{})
}

// InstalledControllers returns the controllers among the objects found. Plugins are read only from
// values of a ConfigMap that are JSON, so turn those that are YAML into JSON first.
func (p *Policy) InstalledControllers(ctx context.Context, found []JSON, settings Settings) (InstalledControllers, error) {
	return call[InstalledControllers](ctx, p, "controllers.installed", arguments{"found": found, "settings": settings})
}

// ArgoRelease is a release of Argo Rollouts.
type ArgoRelease struct {
	// Version is such as "1.6.6", or "1.6" for its newest patch.
	Version string `json:"version"`
	// Chart is the version of the Helm chart by which it was named, or empty.
	Chart string `json:"chart,omitempty"`
	// Caveat says why what is known of it may be incomplete, or is empty.
	Caveat string `json:"caveat,omitempty"`
}

// Search says where a controller's Deployment or ConfigMap may be.
type Search struct {
	// Target is the objects wanted, in any namespace.
	Target Target `json:"target"`
	// Labels is a label selector that narrows Target, or empty.
	Labels string `json:"labels,omitempty"`
	// UsualNamespaces is where to look if you may not look in every namespace.
	UsualNamespaces []string `json:"usualNamespaces"`
}

// InstalledControllers is what runs in a cluster.
type InstalledControllers struct {
	Controllers []Controller `json:"controllers"`
	// Settings make [Policy.Check] and [Policy.JudgeUpgrade] follow the controller of each subject.
	Settings Settings `json:"settings"`
}

// Controller is one installation of Argo Rollouts or Flagger.
type Controller struct {
	// Name is "Argo Rollouts" or "Flagger".
	Name string `json:"name"`
	// Object is its Deployment, or its ConfigMap if only that was found.
	Object ObjectID `json:"object"`
	// Version is empty if neither its image nor its labels say.
	Version string `json:"version,omitempty"`
	// Plugins is nil if they are not known.
	Plugins []string `json:"plugins"`
	// Caveat is as in [ArgoRelease].
	Caveat string `json:"caveat,omitempty"`
}
