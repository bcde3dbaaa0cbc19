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

# Helpers that each of our libraries and programs links privately: #include "support/text.h".
libsupport = static_library(
  'sinew-support',
  files(
    'support/id_map.c',
    'support/crc32.c',
    'support/memory.c',
    'support/sized.c',
    'support/text.c',
  ),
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
  'blueprint.c',
  'budget.c',
  'catalog.c',
  'change.c',
  'character.c',
  'check.c',
  'common.c',
  'compact/decoder.c',
  'compact/delta.c',
  'compact/encoder.c',
  'compact/expand.c',
  'compact/message.c',
  'compact/quantise.c',
  'compact/rounding.c',
  'compact/stream.c',
  'compact/table.c',
  'copy.c',
  'describe.c',
  'document.c',
  'easing.c',
  'elementary.c',
  'engine.c',
  'error.c',
  'estimate.c',
  'geometry.c',
  'hash.c',
  'history.c',
  'humanoid.c',
  'inspect.c',
  'instance.c',
  'intake.c',
  'kernels.c',
  'load.c',
  'modifier.c',
  'placement.c',
  'pose.c',
  'prefetch.c',
  'prepare.c',
  'prepare_settings.c',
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
  'snapshot/archive.c',
  'snapshot/characters.c',
  'snapshot/definitions.c',
  'snapshot/histories.c',
  'snapshot/snapshot.c',
  'state.c',
  'state_def.c',
  'step.c',
  'tick.c',
  'timeline.c',
  'variables.c',
  'wind.c',
  'workspace.c',
  'world.c',
  'modifiers/aim_at.c',
  'modifiers/aim_constraint.c',
  'modifiers/angular_velocity_limit.c',
  'modifiers/bone_chain.c',
  'modifiers/breathing.c',
  'modifiers/ccd_ik.c',
  'modifiers/constraint.c',
  'modifiers/convert_constraint.c',
  'modifiers/copy_bone.c',
  'modifiers/copy_constraint.c',
  'modifiers/dynamic_bone.c',
  'modifiers/fabrik_ik.c',
  'modifiers/foot_ik.c',
  'modifiers/full_body_ik.c',
  'modifiers/hit_reaction.c',
  'modifiers/iterative_ik.c',
  'modifiers/jacobian_ik.c',
  'modifiers/limb.c',
  'modifiers/look.c',
  'modifiers/look_at.c',
  'modifiers/modify_bone.c',
  'modifiers/motion.c',
  'modifiers/node_constraint.c',
  'modifiers/retarget/plan.c',
  'modifiers/retarget/retarget.c',
  'modifiers/rows.c',
  'modifiers/spline_ik.c',
  'modifiers/spring_chain/colliders.c',
  'modifiers/spring_chain/cost.c',
  'modifiers/spring_chain/kernel.c',
  'modifiers/spring_chain/links.c',
  'modifiers/spring_chain/plan.c',
  'modifiers/spring_chain/settings.c',
  'modifiers/spring_chain/spring_chain.c',
  'modifiers/spring_tree.c',
  'modifiers/step.c',
  'modifiers/twist_disperser.c',
  'modifiers/two_bone_ik.c',
  'modifiers/weapon_sway.c',
  'modifiers/wiggle.c',
  'modifiers/wiggle_position.c',
  'modifiers/wiggle_rotation.c',
)

# Kernels are built once more for each instruction set; core_sources has their scalar form.
instruction_sets = {
  'x86_64': {'sse2': [], 'avx2': ['-mavx2'], 'avx512': ['-mavx512f']},
  'aarch64': {'neon': []},
}.get(host_machine.cpu_family(), {})
# GCC spills wide registers as if the Windows stack were aligned for them, and it is not.
spill_args = windows ? cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move') : []
libkernels = []
foreach name, flags : instruction_sets
  libkernels += static_library(
    'sinew-kernels-' + name,
    files('modifiers/spring_chain/kernel.c'),
    name == 'avx512' ? [] : files('kernels.c'),
    c_args: [core_args, flags, spill_args, '-DSINEW_LANES_' + name.to_upper()],
    include_directories: core_public,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
if 'avx2' in instruction_sets
  libkernels += static_library(
    'sinew-rounding-avx2',
    files('compact/rounding.c'),
    c_args: [core_args, instruction_sets['avx2'], spill_args, '-DSINEW_LANES_AVX2'],
    include_directories: core_public,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif

libsinew = library(
  'sinew',
  core_sources,
  c_args: core_args,
  include_directories: core_public,
  dependencies: [cglm_dep, libm_dep],
  link_whole: [libsupport, libkernels],
  link_args: windows ? [] : cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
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
