- id: tracker-check
  name: What the upgrade does to the code
  description: Checks the code against the pins that this commit raises.
  entry: tracker check --allow-incomplete
  args: [--base, HEAD]
  language: python
  pass_filenames: false
  require_serial: true
  # So that what could not be checked is shown, though the commit goes on.
  verbose: true
