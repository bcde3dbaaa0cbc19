core_sources += files(
  'decoder.c',
  'delta.c',
  'encoder.c',
  'expand.c',
  'message.c',
  'quantise.c',
  'rounding.c',
  'stream.c',
  'table.c',
)
