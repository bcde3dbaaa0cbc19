# glTF, VRM, BVH and FBX.
assets_sources += files(
  'bvh.c',
  'fbx/fbx.c',
  'fbx/fbx_animation.c',
  'fbx/fbx_binary.c',
  'fbx/fbx_curve.c',
  'fbx/fbx_keys.c',
  'fbx/fbx_pose.c',
  'fbx/fbx_record.c',
  'fbx/fbx_scene.c',
  'fbx/fbx_text.c',
  'gltf.c',
  'gltf_accessor.c',
  'gltf_animation.c',
  'gltf_extension.c',
  'gltf_mesh.c',
  'gltf_meshopt.c',
  'gltf_primitive.c',
  'gltf_uri.c',
  'vrm.c',
  'vrm_chains.c',
  'vrm_colliders.c',
  'vrm_constraints.c',
  'vrm_humanoid.c',
  'vrm_look_at.c',
  'vrm_springs.c',
)

# It has no pkg-config file.
meshopt_dep = cc.find_library(
  'meshoptimizer',
  has_headers: 'meshoptimizer.h',
  required: get_option('meshopt'),
)
if meshopt_dep.found()
  assets_libraries += declare_dependency(
    compile_args: '-DSINEW_HAS_MESHOPT',
    dependencies: meshopt_dep,
  )
endif
