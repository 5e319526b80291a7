- id: rollguard
  name: rollguard
  description: Find what will go wrong in Kubernetes canary and blue-green releases
  entry: rollguard check
  # A fault often lies between a changed file and an unchanged one, so the whole tree is checked.
  args: [.]
  pass_filenames: false
  files: (?i)\.(ya?ml|json)$|(^|/)rollguard\.toml$
  # The user names the wheel in `additional_dependencies`. Without that, the `rollguard` on PATH runs.
  language: python
