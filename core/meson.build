# cglm is used through its headers alone.
if get_option('cglm_include') != ''
  cglm_dep = declare_dependency(compile_args: ['-isystem', get_option('cglm_include')])
else
  # Not the dependency itself, which would end up in sinew.pc.
  cglm_folder = dependency('cglm').get_variable(pkgconfig: 'includedir')
  cglm_dep = declare_dependency(compile_args: ['-idirafter', cglm_folder])
endif
libm_dep = cc.find_library('m', required: false)

core_public = include_directories('include')
core_private = include_directories('.')
core_args = ['-DSINEW_BUILDING_CORE', '-DSINEW_VERSION="@0@"'.format(meson.project_version())]

# The layers, lowest first. A file includes only its own folder and those above it.
core_sources = []
lane_sources = [] # Written over simd/lanes.h, for up to eight lanes.
subdir('support')
subdir('math')
subdir('base')
subdir('simd')
subdir('rig')
subdir('compact')
subdir('clip')
subdir('settings')
subdir('modifiers')
subdir('definitions')
subdir('level')
subdir('scene')
subdir('character')
subdir('archive')
subdir('world')
subdir('snapshot')
core_sources += lane_sources

# Helpers that each of our libraries and programs links privately: #include "support/text.h".
libsupport = static_library(
  'sinew-support',
  support_sources,
  include_directories: [core_public, core_private],
  gnu_symbol_visibility: 'hidden',
  implicit_include_directories: false,
  pic: not wasi,
)
support_dep = declare_dependency(link_with: libsupport, include_directories: core_private)

# By default GCC copies a struct of wide lanes in halves, which stalls the load that follows.
wide_copies = cc.get_supported_arguments('-mmove-max=256', '-mstore-max=256')
# Kernels are built once more for each instruction set; core_sources has their scalar form.
instruction_sets = {
  'x86_64': {'sse2': [], 'avx2': ['-mavx2', wide_copies], 'avx512': ['-mavx512f']},
  'aarch64': {'neon': []},
  'wasm32': cc.get_define('__wasm_simd128__') != '' ? {'simd128': ['-Os']} : {},
}.get(host_machine.cpu_family(), {})
# GCC spills wide registers as if the Windows stack were aligned for them, and it is not.
spill_args = windows ? cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move') : []
libkernels = []
foreach name, flags : instruction_sets
  libkernels += static_library(
    'sinew-kernels-' + name,
    files('modifiers/spring_chain/kernel.c'),
    name == 'avx512' ? [] : lane_sources,
    c_args: [core_args, flags, spill_args, '-DSINEW_LANES_' + name.to_upper()],
    include_directories: [core_public, core_private],
    dependencies: cglm_dep,
    gnu_symbol_visibility: 'hidden',
    pic: not wasi,
  )
endforeach

libsinew = library(
  'sinew',
  core_sources,
  c_args: core_args,
  include_directories: [core_public, core_private],
  dependencies: [cglm_dep, libm_dep],
  link_whole: [libsupport, libkernels],
  link_args: windows ? [] : cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  gnu_symbol_visibility: 'hidden',
  kwargs: library_naming,
  install: true,
)
sinew_dep = declare_dependency(link_with: libsinew, include_directories: core_public)
meson.override_dependency(
  'sinew',
  declare_dependency(dependencies: sinew_dep, compile_args: exact_math_args),
)

install_subdir('include/sinew', install_dir: get_option('includedir'))
pkgconfig.generate(
  libsinew,
  description: 'Skeleton modifiers that give the same bits on every machine',
  extra_cflags: exact_math_args,
)
