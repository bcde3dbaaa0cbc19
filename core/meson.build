# cglm is used through its headers alone.
if get_option('cglm_include') != ''
  cglm_dep = declare_dependency(compile_args: ['-isystem', get_option('cglm_include')])
else
  cglm_dep = dependency('cglm', include_type: 'system').partial_dependency(compile_args: true)
endif
libm_dep = cc.find_library('m', required: false)

core_public = include_directories('include')
core_private = include_directories('.')
core_args = ['-DSINEW_BUILDING_CORE', '-DSINEW_VERSION="@0@"'.format(meson.project_version())]

# Helpers that each of our libraries and programs links privately: #include "support/text.h".
libsupport = static_library(
  'sinew-support',
  files('support/memory.c', 'support/sized.c', 'support/text.c'),
  include_directories: [core_public, core_private],
  gnu_symbol_visibility: 'hidden',
  implicit_include_directories: false,
  pic: true,
)
support_dep = declare_dependency(link_with: libsupport, include_directories: core_private)

core_sources = files(
  'algebra.c',
  'batch.c',
  'block.c',
  'catalog.c',
  'change.c',
  'character.c',
  'check.c',
  'common.c',
  'copy.c',
  'describe.c',
  'digest.c',
  'document.c',
  'easing.c',
  'elementary.c',
  'error.c',
  'geometry.c',
  'hash.c',
  'history.c',
  'humanoid.c',
  'inspect.c',
  'instance.c',
  'intake.c',
  'modifier.c',
  'placement.c',
  'pose.c',
  'prepare.c',
  'prepare_stack.c',
  'presets.c',
  'profile.c',
  'property_set.c',
  'query.c',
  'registry.c',
  'rig.c',
  'roster.c',
  'row.c',
  'shared.c',
  'shorthand.c',
  'simd.c',
  'state.c',
  'state_def.c',
  'step.c',
  'tick.c',
  'timeline.c',
  'variables.c',
  'wind.c',
  'workspace.c',
  'world.c',
  'modifiers/bone_chain.c',
  'modifiers/hit_reaction.c',
  'modifiers/limb.c',
  'modifiers/look_at.c',
  'modifiers/motion.c',
  'modifiers/retarget.c',
  'modifiers/rows.c',
  'modifiers/two_bone_ik.c',
  'modifiers/wiggle.c',
  'modifiers/wiggle_position.c',
  'modifiers/wiggle_rotation.c',
)

libsinew = library(
  'sinew',
  core_sources,
  c_args: core_args,
  include_directories: core_public,
  dependencies: [cglm_dep, libm_dep],
  link_whole: libsupport,
  link_args: windows ? [] : cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
sinew_dep = declare_dependency(link_with: libsinew, include_directories: core_public)
meson.override_dependency('sinew', sinew_dep)

install_subdir('include/sinew', install_dir: get_option('includedir'))
pkgconfig.generate(
  libsinew,
  description: 'Skeleton modifiers that give the same bits on every machine',
  extra_cflags: exact_math_args,
)
