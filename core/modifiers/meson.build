# The built-in types, in the order of the manual. Each is NAME.c or the folder NAME/, which defines
# sinew_NAME_type. The registry and the tests are both made from this list.
modifier_types = [
  'retarget',
  'animate',
  'look_at',
  'aim_at',
  'look',
  'eye_gaze',
  'two_bone_ik',
  'full_body_ik',
  'foot_ik',
  'fabrik_ik',
  'ccd_ik',
  'jacobian_ik',
  'spline_ik',
  'aim_constraint',
  'copy_constraint',
  'convert_constraint',
  'node_constraint',
  'twist_disperser',
  'angular_velocity_limit',
  'copy_bone',
  'modify_bone',
  'dynamic_bone',
  'spring_chain',
  'spring_tree',
  'wiggle_rotation',
  'wiggle_position',
  'breathing',
  'weapon_sway',
  'step',
  'hit_reaction',
  'ragdoll',
]

subdir('shared')
foreach name : modifier_types
  if import('fs').is_dir(name)
    subdir(name)
  else
    core_sources += files(name + '.c')
  endif
endforeach

configure_file(
  input: 'types.h.in',
  output: 'types.h',
  configuration: {'TYPES': 'TYPE(' + ') TYPE('.join(modifier_types) + ')'},
)
