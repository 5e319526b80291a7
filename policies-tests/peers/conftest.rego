package main

deny contains message if {
	input.kind == "Rollout"
	some step in input.spec.strategy.canary.steps
	step.setWeight > 100
	message := sprintf("%s: setWeight is above 100", [input.metadata.name])
}
