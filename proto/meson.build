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
  pic: true,
)

schema_headers = []
foreach file : schema_code.to_list()
  if file.full_path().endswith('.h')
    schema_headers += file
  endif
endforeach

# The link's layers. A client can do without either.
tls_option = get_option('tls')
websocket_option = get_option('websocket')
libssl_dep = dependency('libssl', version: '>=3.0', required: tls_option)
libcrypto_dep = dependency('libcrypto', version: '>=3.0', required: false)
wslay_dep = cc.find_library('wslay', has_headers: 'wslay/wslay.h', required: websocket_option)
http_dep = dependency('libllhttp', required: false)
link_args = http_dep.found() ? ['-DSINEW_WITH_LLHTTP'] : []
if not http_dep.found()
  http_dep = cc.find_library('http_parser', has_headers: 'http_parser.h', required: websocket_option)
endif
websocket_option = websocket_option.require(libcrypto_dep.found(), error_message: 'it needs OpenSSL')
has_tls = libssl_dep.found() and libcrypto_dep.found()
has_websocket = websocket_option.allowed() and wslay_dep.found() and http_dep.found()

link_sources = files('link/bytes.c', 'link/framing.c', 'link/link.c', 'link/url.c')
link_args += [
  '-DSINEW_WITH_TLS=@0@'.format(has_tls.to_int()),
  '-DSINEW_WITH_WEBSOCKET=@0@'.format(has_websocket.to_int()),
]
link_deps = []
if has_tls
  link_sources += files('link/tls.c')
  link_deps += [libssl_dep, libcrypto_dep]
endif
if has_websocket
  link_sources += files('link/http.c', 'link/upgrade.c', 'link/websocket.c')
  link_deps += [wslay_dep, http_dep, libcrypto_dep]
endif

libproto = static_library(
  'sinew-proto',
  schema_headers,
  link_sources,
  files(
    'wire/codec.c',
    'wire/command.c',
    'wire/definition.c',
    'wire/envelope.c',
    'wire/event.c',
    'wire/frame.c',
    'wire/parts.c',
    'wire/query.c',
    'wire/read.c',
    'wire/recording.c',
    'wire/value.c',
  ),
  c_args: link_args,
  include_directories: [core_public, core_private],
  dependencies: [protobuf_c_dep, link_deps],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
proto_dep = declare_dependency(
  sources: schema_headers,
  link_with: [libproto, libschema],
  include_directories: proto_private,
  dependencies: [protobuf_c_dep, support_dep, sinew_dep],
)

# For the programs; no library of ours links it.
has_tokens = libcrypto_dep.found() and jansson_dep.found()
if has_tokens
  token_dep = declare_dependency(
    link_with: static_library(
      'sinew-token',
      files('token/keys.c', 'token/token.c'),
      dependencies: [proto_dep, libcrypto_dep, jansson_dep],
    ),
    dependencies: [proto_dep, jansson_dep],
  )
endif
