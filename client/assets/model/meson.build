# What an import makes, and the guesses at what a file leaves unsaid.
assets_sources += files(
  'anatomy.c',
  'animation.c',
  'body_fit.c',
  'bone_name.c',
  'humanoid_guess.c',
  'limb_guess.c',
  'model.c',
  'reference_pose.c',
  'spring_guess.c',
  'unit_guess.c',
)
