libscene = static_library(
  'scene',
  files('journey.c', 'mannequin.c', 'scene.c'),
  dependencies: [sinew_dep, cmocka_dep, libm_dep],
)
scene_dep = declare_dependency(
  link_with: libscene,
  include_directories: include_directories('.'),
  dependencies: [sinew_dep, cmocka_dep, libm_dep],
)

foreach name : [
  'breathing',
  'copy_bone',
  'dynamic_bone',
  'look',
  'look_at',
  'modify_bone',
  'spring_tree',
  'step',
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
