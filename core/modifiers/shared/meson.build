core_sources += files(
  'bone_chain.c',
  'constraint.c',
  'iterative_ik.c',
  'leg.c',
  'limb.c',
  'limited_ik.c',
  'motion.c',
  'rows.c',
  'substeps.c',
  'wiggle.c',
)
