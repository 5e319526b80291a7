# Asks rollguard about the AdmissionReview in `input`. `data.rollguard` says where it runs.
package kubernetes.admission

response := http.send(object.union(
	{
		"method": "POST",
		"body": {"request": input.request},
		"timeout": "5s",
		"raise_error": false,
	},
	data.rollguard,
))

deny contains message if some message in response.body.denials

warn contains message if some message in response.body.warnings

# Make this `deny` to fail closed.
warn contains "rollguard gave no verdict" if response.status_code != 200
