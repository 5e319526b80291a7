package system

default allowed := true

allowed := false if {
	some step in input.request.object.spec.strategy.canary.steps
	step.setWeight > 100
}

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": allowed},
}
