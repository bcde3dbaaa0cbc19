# All that reaches standard output and standard error.
cli_decimal = files('decimal.c')
cli_sources += cli_decimal + files(
  'console.c',
  'json_writer.c',
  'pose_line.c',
  'progress.c',
  'room_lines.c',
)
