schema = []
generated = []
foreach name : [
  'command',
  'definition',
  'event',
  'frame',
  'level',
  'news',
  'query',
  'read',
  'recording',
  'saved',
  'session',
  'value',
]
  schema += meson.current_source_dir() / name + '.proto'
  generated += [name + '.pb-c.c', name + '.pb-c.h']
endforeach

schema_code = custom_target(
  'schema',
  input: schema,
  output: generated,
  command: [protoc_c, '--proto_path', proto_source_dir, '--c_out', proto_build_dir, schema],
)
install_data(schema, install_dir: get_option('datadir') / 'sinew/proto/sinew/v1')
