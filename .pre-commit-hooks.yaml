- id: tracker-check
  name: What the upgrade does to the code
  description: Checks the code against the pins that this commit raises.
  entry: tracker check --gate
  args: [--base, HEAD]
  language: python
  pass_filenames: false
  require_serial: true
  # So that missing notes are shown, though the commit goes on.
  verbose: true
