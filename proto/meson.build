protobuf_c_source = get_option('protobuf_c_source')
if protobuf_c_source != ''
  protobuf_c_dep = declare_dependency(compile_args: ['-isystem', protobuf_c_source])
else
  protobuf_c_dep = dependency('libprotobuf-c', version: '>=1.3', required: false)
endif
protoc_c = find_program('protoc-c', 'protoc', native: true, required: false)

proto_needs = 'it needs libprotobuf-c and protoc-c'
has_proto = protobuf_c_dep.found() and protoc_c.found()
has_proto = has_proto and (client_option.allowed() or server_option.allowed())
has_tls = false
has_websocket = false
has_tokens = false
if not has_proto
  subdir_done()
endif

proto_source_dir = meson.current_source_dir()
proto_build_dir = meson.current_build_dir()
proto_private = include_directories('.')
subdir('sinew/v1')

# Code that is not ours to mend. Its symbols stay inside whatever links it.
foreign_sources = [schema_code]
if protobuf_c_source != ''
  foreign_sources += protobuf_c_source / 'protobuf-c/protobuf-c.c'
endif
libschema = static_library(
  'sinew-schema',
  foreign_sources,
  c_args: '-w',
  include_directories: proto_private,
  dependencies: protobuf_c_dep,
  gnu_symbol_visibility: 'hidden',
  pic: not wasi,
)

schema_headers = []
foreach file : schema_code.to_list()
  if file.full_path().endswith('.h')
    schema_headers += file
  endif
endforeach

subdir('link')
subdir('wire')

libproto = static_library(
  'sinew-proto',
  schema_headers,
  link_sources,
  wire_sources,
  c_args: link_args,
  include_directories: [core_public, core_private],
  dependencies: [protobuf_c_dep, link_deps],
  gnu_symbol_visibility: 'hidden',
  pic: not wasi,
)
proto_dep = declare_dependency(
  sources: schema_headers,
  link_with: [libproto, libschema],
  include_directories: proto_private,
  dependencies: [protobuf_c_dep, support_dep, sinew_dep],
)

subdir('token')
