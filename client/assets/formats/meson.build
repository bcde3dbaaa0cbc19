# glTF, VRM, BVH and FBX.
assets_sources += files(
  'bvh.c',
  'gltf.c',
  'gltf_accessor.c',
  'gltf_animation.c',
  'gltf_uri.c',
  'vrm.c',
  'vrm_chains.c',
  'vrm_colliders.c',
  'vrm_constraints.c',
  'vrm_humanoid.c',
  'vrm_springs.c',
)

assimp_dep = dependency('assimp', version: '>=5.2', required: get_option('fbx'))
if assimp_dep.found()
  assets_sources += files('fbx.c', 'fbx_animation.c', 'fbx_scene.c', 'fbx_steps.c')
  assets_args += '-DSINEW_HAS_FBX'
endif
