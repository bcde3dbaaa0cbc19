project(
  'sinew',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11',
    'buildtype=release',
    'warning_level=2',
    'b_ndebug=if-release',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
windows = host_machine.system() == 'windows'
wasi = host_machine.system() == 'wasi'
macos = host_machine.system() == 'darwin'

if cc.get_argument_syntax() == 'msvc' or (cc.get_id() == 'gcc' and cc.version().version_compare('<12'))
  error('Sinew needs GCC 12 or later, or Clang, for their vector extensions. See docs/installing.md.')
endif

# The same bits everywhere: no fused multiply-add, and a square root is one instruction.
exact_math_args = ['-ffp-contract=off', '-fno-math-errno']
if host_machine.cpu_family() == 'x86'
  exact_math_args += ['-msse2', '-mfpmath=sse']
endif
# GCC 12 packs two doubles that are rounded to floats and widened again, and drops the rounding.
if cc.get_id() == 'gcc'
  exact_math_args += '-fno-tree-slp-vectorize'
endif

add_project_arguments(
  exact_math_args,
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wno-enum-float-conversion', # Constants are enums here.
    '-Wno-missing-field-initializers',
    '-fno-semantic-interposition',
    '-mstringop-strategy=libcall', # GCC's rep stos takes longer to start than a struct to clear.
  ),
  cc.get_id() == 'gcc' ? ['-Wdouble-promotion'] : [], # Clang's objects to each NAN and INFINITY.
  windows ? [] : ['-D_POSIX_C_SOURCE=200809L'],
  macos ? ['-D_DARWIN_C_SOURCE'] : [], # Or it hides even some of POSIX, such as O_NOFOLLOW.
  language: 'c',
)

# A sanitizer makes the inlined algebra into thousands of branches, and gcc would spend most of the
# build following each variable through them for a debugger.
if get_option('b_sanitize') != 'none' and cc.get_id() == 'gcc'
  add_project_arguments('-fno-var-tracking', language: 'c')
endif

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-DSINEW_FUZZING', language: 'c')
endif

# Or a DLL with a thread-local variable would need one of MinGW's own beside it.
if windows
  add_project_link_arguments(cc.get_supported_link_arguments('-static-libgcc'), language: 'c')
endif

# WebAssembly's stack has no guard page, and is only 64 KiB by default.
if wasi
  add_project_link_arguments('-Wl,-z,stack-size=1048576', '-Wl,--stack-first', language: 'c')
endif

# DllImport("sinew") looks for sinew.dll, and not for libsinew-0.dll.
library_naming = {'version': meson.project_version()}
if windows and get_option('default_library') != 'static'
  library_naming = {'name_prefix': ''}
endif

subdir('core')
subdir('cmdline')

# Installed programs find their libraries under any prefix. In the build folder they also do so in a
# bare chroot, where $ORIGIN means nothing for want of /proc.
origin = macos ? '@loader_path' : '$ORIGIN'
installed_program = {
  'install': true,
  'install_rpath': origin / '..' / get_option('libdir'),
  'build_rpath': '@0@/core:@0@/client/assets:@0@/client/c'.format(meson.current_build_dir()),
}

# libsinew needs no protobuf-c, and libsinew-client no libuv.
client_option = get_option('client')
server_option = get_option('server').disable_auto_if(windows)
jansson_dep = dependency('jansson', version: '>=2.14', required: false)
threads_dep = dependency('threads')
subdir('proto')
has_client = client_option.require(has_proto, error_message: proto_needs).allowed()
if has_client
  subdir('client/c')
endif
libuv_dep = dependency('libuv', version: '>=1.44', required: server_option)
hiredis_dep = dependency('hiredis', version: '>=0.14', required: server_option, include_type: 'system')
server_option = server_option.require(has_proto, error_message: proto_needs)
server_option = server_option.require(
  has_tls and has_websocket and has_tokens,
  error_message: 'it needs OpenSSL 3, wslay, llhttp or http-parser, and jansson',
)
has_server = server_option.allowed() and libuv_dep.found() and hiredis_dep.found()
if has_server
  subdir('server')
  sinewd = executable('sinewd', sinewd_sources, dependencies: sinewd_deps, kwargs: installed_program)
endif

zlib_dep = dependency('zlib', required: false)
has_assets = get_option('assets').require(
  jansson_dep.found() and zlib_dep.found(),
  error_message: 'it needs jansson and zlib',
).allowed()
if has_assets
  subdir('client/assets')
endif

has_cli = has_client and has_assets and has_tokens
if has_cli
  subdir('client/cli')
  sinew = executable('sinew', cli_sources, dependencies: cli_deps, kwargs: installed_program)
endif

# A game that holds Sinew as a subproject wants none of what follows, unless it asks for the tests.
tests_option = get_option('tests').disable_auto_if(meson.is_subproject())
if meson.is_subproject() and tests_option.disabled()
  subdir_done()
endif

if has_cli
  subdir('client/examples')
endif
# The add-on and the web SDK link the static libraries.
if has_client and has_assets and get_option('default_library') != 'shared'
  if not wasi
    subdir('client/godot')
  endif
  subdir('client/web/wasm')
endif

# The programs write their own reference, so they must be able to run here.
if meson.can_run_host_binaries()
  subdir('tools/interfaces')
endif

# It needs nothing but libsinew, so that cross builds can run it too.
test_golden = executable(
  'test_golden',
  files(
    'tests/core/fixtures/golden_fall.c',
    'tests/core/fixtures/golden_level.c',
    'tests/core/fixtures/golden_modifiers.c',
    'tests/core/fixtures/golden_scene.c',
    'tests/core/fixtures/golden_walk.c',
    'tests/core/fixtures/mannequin.c',
    'tests/core/fixtures/sample_clips.c',
    'tests/core/test_golden.c',
  ),
  include_directories: include_directories('tests/core/fixtures'),
  dependencies: sinew_dep,
  build_by_default: false,
)

cmocka_dep = dependency('cmocka', required: tests_option)
if cmocka_dep.found()
  subdir('tests')
endif
