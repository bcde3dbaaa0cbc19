# For ./dev compatibility. Before v2, the rules let a changed default pass.
version: v2
breaking:
  use: [FILE]
