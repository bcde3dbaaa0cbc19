# For the programs; no library of ours links it.
has_tokens = libcrypto_dep.found() and jansson_dep.found()
if has_tokens
  token_dep = declare_dependency(
    link_with: static_library(
      'sinew-token',
      files('keys.c', 'token.c'),
      dependencies: [proto_dep, libcrypto_dep, jansson_dep],
    ),
    dependencies: [proto_dep, jansson_dep],
  )
endif
