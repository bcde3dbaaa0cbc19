assets_public = include_directories('include')
assets_private = include_directories('.')

assets_sources = files(
  # Bytes, text and JSON.
  'encoding.c',
  'field.c',
  'file.c',
  'json_build.c',
  'json_parse.c',
  'json_print.c',
  'reader.c',
  'scanner.c',
  # Our own formats.
  'asset.c',
  'character_json.c',
  'event_json.c',
  'frames.c',
  'rig_json.c',
  'stack_json.c',
  # Others' formats.
  'animation.c',
  'bvh.c',
  'clip.c',
  'gltf.c',
  'gltf_accessor.c',
  'gltf_animation.c',
  'gltf_uri.c',
  'import.c',
  'model.c',
  'vrm.c',
  'vrm_chains.c',
  'vrm_colliders.c',
  'vrm_constraints.c',
  'vrm_humanoid.c',
  'vrm_springs.c',
  # What those leave unsaid.
  'anatomy.c',
  'body_fit.c',
  'bone_name.c',
  'humanoid_guess.c',
  'limb_guess.c',
  'spring_guess.c',
  'unit_guess.c',
)

assets_args = ['-DSINEW_BUILDING_ASSETS', '-D_XOPEN_SOURCE=700']

assimp_dep = dependency('assimp', version: '>=5.2', required: get_option('fbx'))
if assimp_dep.found()
  assets_sources += files('fbx.c', 'fbx_animation.c', 'fbx_scene.c', 'fbx_steps.c')
  assets_args += '-DSINEW_HAS_FBX'
endif

libsinew_assets = library(
  'sinew-assets',
  assets_sources,
  c_args: assets_args,
  include_directories: assets_public,
  dependencies: [sinew_dep, support_dep, assimp_dep, jansson_dep, libm_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN', # A program's own search path does not reach libsinew from here.
)
assets_dep = declare_dependency(
  link_with: libsinew_assets,
  include_directories: assets_public,
  dependencies: sinew_dep,
)
meson.override_dependency('sinew-assets', assets_dep)

install_headers('include/sinew/assets.h', subdir: 'sinew')
pkgconfig.generate(
  libsinew_assets,
  description: 'Reads character files, frames files, glTF, VRM, BVH and FBX for Sinew',
  requires: libsinew,
)
