# What the web SDK calls. Other builds only know of it, so that clang-tidy can read it.
wasm_glue = static_library(
  'sinew-web',
  files('clips.c', 'compact.c', 'exchange.c', 'files.c', 'playback.c', 'session.c'),
  include_directories: assets_private,
  dependencies: [client_dep, client_protocol_dep, assets_dep, jansson_dep],
  build_by_default: false,
)
if wasi
  wasm_link_args = ['-mexec-model=reactor', '-Wl,--strip-all', '-Wl,--compress-relocations']
  executable('sinew.wasm', link_whole: wasm_glue, link_args: wasm_link_args)
  executable(
    'unpack.wasm',
    'unpack.c',
    dependencies: cc.find_library('lzma_decoder'),
    link_args: wasm_link_args,
  )
endif
