# `sinew demo`.
cli_sources += files(
  'demo.c',
  'demo_characters.c',
  'demo_files.c',
  'demo_guard.c',
  'demo_live.c',
  'demo_moves.c',
)

# The built-in character, which the examples use too.
mannequin_dep = declare_dependency(
  link_with: static_library(
    'sinew-mannequin',
    files('mannequin/clips.c', 'mannequin/course.c', 'mannequin/mannequin.c', 'mannequin/walk.c'),
    include_directories: cli_include,
    dependencies: [sinew_dep, libm_dep],
  ),
  include_directories: 'mannequin',
)
