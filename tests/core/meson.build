libscene = static_library(
  'scene',
  files('journey.c', 'mannequin.c', 'reaching.c', 'scene.c'),
  dependencies: [sinew_dep, cmocka_dep, libm_dep],
)
scene_dep = declare_dependency(
  link_with: libscene,
  include_directories: include_directories('.'),
  dependencies: [sinew_dep, cmocka_dep, libm_dep],
)

foreach name : [
  'aim_at',
  'aim_constraint',
  'angular_velocity_limit',
  'breathing',
  'ccd_ik',
  'convert_constraint',
  'copy_bone',
  'copy_constraint',
  'dynamic_bone',
  'fabrik_ik',
  'foot_ik',
  'full_body_ik',
  'jacobian_ik',
  'look',
  'look_at',
  'modify_bone',
  'node_constraint',
  'spline_ik',
  'spring_tree',
  'step',
  'twist_disperser',
  'two_bone_ik',
  'weapon_sway',
  'wiggle_position',
  'wiggle_rotation',
]
  program = executable('test_' + name, 'modifiers/test_' + name + '.c', dependencies: scene_dep)
  test(name, program, suite: 'modifiers')
endforeach

test(
  'custom_types',
  executable(
    'test_custom_types',
    files('test_custom_types.c', '../../client/examples/recoil/recoil.c'),
    dependencies: scene_dep,
  ),
  suite: 'modifiers',
)
