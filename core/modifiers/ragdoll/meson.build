core_sources += files(
  'blows.c',
  'contacts.c',
  'draw.c',
  'dynamics.c',
  'humanoid.c',
  'joints.c',
  'plan.c',
  'planes.c',
  'ragdoll.c',
  'settings.c',
  'skeleton.c',
  'solver.c',
)
