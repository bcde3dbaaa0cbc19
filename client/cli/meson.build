# The built-in character, for the demo and the examples.
mannequin_dep = declare_dependency(
  link_with: static_library(
    'sinew-mannequin',
    files('mannequin/mannequin.c', 'mannequin/walk.c'),
    dependencies: [sinew_dep, libm_dep],
  ),
  include_directories: 'mannequin',
)

# The top meson.build declares the program, so that it is build/sinew.
cli_include = include_directories('.')
cli_decimal = files('decimal.c')
cli_sources = cli_decimal + files(
  'bench.c',
  'console.c',
  'demo.c',
  'demo_cast.c',
  'demo_files.c',
  'demo_live.c',
  'demo_moves.c',
  'describe.c',
  'file_rows.c',
  'import.c',
  'inspect/collider_mistakes.c',
  'inspect/inspect.c',
  'inspect/order_mistakes.c',
  'inspect/rig_mistakes.c',
  'inspect/specimen.c',
  'line.c',
  'load.c',
  'main.c',
  'manual.c',
  'minder.c',
  'packer.c',
  'pose_line.c',
  'progress.c',
  'repertoire.c',
  'replay.c',
  'room_lines.c',
  'run.c',
  'schedule.c',
  'schema.c',
  'stage.c',
  'status.c',
  'subcommand.c',
  'token.c',
  'watch.c',
)
cli_deps = [
  assets_dep,
  declare_dependency(include_directories: [cli_include, assets_private]),
  jansson_dep,
  client_dep,
  cmdline_dep,
  threads_dep,
  token_dep,
  libm_dep,
  mannequin_dep,
  proto_dep,
  sinew_dep,
  support_dep,
]
