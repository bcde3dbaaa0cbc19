# The link's layers. A client can do without either.
tls_option = get_option('tls')
websocket_option = get_option('websocket')
libssl_dep = dependency('libssl', version: '>=3.0', required: tls_option)
libcrypto_dep = dependency(wasi ? '' : 'libcrypto', version: '>=3.0', required: false)
wslay_dep = cc.find_library('wslay', has_headers: 'wslay/wslay.h', required: websocket_option)
http_dep = dependency('libllhttp', required: false)
link_args = http_dep.found() ? ['-DSINEW_WITH_LLHTTP'] : []
if not http_dep.found()
  http_dep = cc.find_library('http_parser', has_headers: 'http_parser.h', required: websocket_option)
endif
websocket_option = websocket_option.require(libcrypto_dep.found(), error_message: 'it needs OpenSSL')
has_tls = libssl_dep.found() and libcrypto_dep.found()
has_websocket = websocket_option.allowed() and wslay_dep.found() and http_dep.found()

link_sources = files('bytes.c', 'congestion.c', 'datagrams.c', 'framing.c', 'link.c', 'url.c')
link_args += [
  '-DSINEW_WITH_TLS=@0@'.format(has_tls.to_int()),
  '-DSINEW_WITH_WEBSOCKET=@0@'.format(has_websocket.to_int()),
]
link_deps = [libm_dep]
if has_tls
  link_sources += files('dtls.c', 'system_trust.c', 'tls.c')
  link_deps += [libssl_dep, libcrypto_dep, windows ? cc.find_library('crypt32') : []]
endif
if has_websocket
  link_sources += files('http.c', 'upgrade.c', 'websocket.c')
  link_deps += [wslay_dep, http_dep, libcrypto_dep]
endif
