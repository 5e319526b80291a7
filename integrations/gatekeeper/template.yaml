apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: rollguard
spec:
  crd:
    spec:
      names:
        kind: Rollguard
      validation:
        openAPIV3Schema:
          type: object
          properties:
            failClosed:
              type: boolean
              description: Deny a write when rollguard gives no verdict.
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: Rego
          source:
            version: v1
            rego: |
              package rollguard

              # A key must be a string. With no uid or user in it, Gatekeeper's cache can answer repeats.
              fields := ["operation", "resource", "subResource", "namespace", "object", "oldObject"]
              key := json.marshal(object.filter(input.review, fields))

              response := external_data({"provider": "rollguard", "keys": [key]})

              violation contains {"msg": message} if {
                some item in response.responses
                some message in item[1].denials
              }

              violation contains {"msg": sprintf("rollguard gave no verdict: %s", [reason])} if {
                input.parameters.failClosed
                not is_exempt
                some reason in failures
              }

              failures contains response.system_error if response.system_error != ""
              failures contains item[1] if some item in response.errors
              failures contains sprintf("HTTP status %d", [response.status_code]) if {
                response.system_error == ""
                response.status_code > 200
              }

              is_exempt if input.review.operation == "DELETE"
              is_exempt if input.review.subResource in {"status", "scale"}
              is_exempt if input.review.object.metadata.deletionTimestamp
