package rollguard

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// JSON is JSON text, such as [json.Marshal] makes of a Kubernetes object. Nil stands for none.
type JSON []byte

// MarshalText makes the text cross to the policy as a string.
func (j JSON) MarshalText() ([]byte, error) { return j, nil }

// UnmarshalText is the reverse of [JSON.MarshalText].
func (j *JSON) UnmarshalText(text []byte) error {
	*j = bytes.Clone(text)
	return nil
}

func (j JSON) String() string { return string(j) }

// ObjectID identifies a Kubernetes object.
type ObjectID struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Namespace is empty when the object is cluster-scoped or does not say.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Settings are the options of a call, such as "argo-version" or "namespace". The WIT lists those
// of each function. A misspelt name is an [InvalidInputError].
type Settings map[string]string

type setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// MarshalJSON writes the list that the policy takes.
func (s Settings) MarshalJSON() ([]byte, error) {
	var list []setting
	for _, name := range slices.Sorted(maps.Keys(s)) {
		list = append(list, setting{name, s[name]})
	}
	return json.Marshal(list)
}

// UnmarshalJSON is the reverse of [Settings.MarshalJSON].
func (s *Settings) UnmarshalJSON(data []byte) error {
	var list []setting
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	*s = make(Settings, len(list))
	for _, entry := range list {
		(*s)[entry.Name] = entry.Value
	}
	return nil
}
